package io.convoy.graph;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.tensor.Quantization;
import io.convoy.tensor.TensorType;

/** {@code q = clamp(round(x / scale) + zeroPoint)}, ties to even. NaN becomes the zero point. */
public record Quantize(Quantization quantization) implements Op {
  @Override
  public TensorType outputType(TensorType input) {
    requireInput(input.quantization() == null, "Invalid input: it is already quantised");
    return new TensorType(input.shape(), quantization);
  }

  @Override
  public String toString() {
    return "quantize[" + quantization.type() + "]";
  }
}
