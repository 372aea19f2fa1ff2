package io.convoy.graph;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.tensor.TensorType;

/** {@code x = scale * (q - zeroPoint)}, by the tensor's own scale and zero point. */
public record Dequantize() implements Op {
  @Override
  public TensorType outputType(TensorType input) {
    requireInput(
        input.quantization() != null, "Invalid input: dequantize takes a quantised tensor");
    return new TensorType(input.shape(), null);
  }

  @Override
  public String toString() {
    return "dequantize";
  }
}
