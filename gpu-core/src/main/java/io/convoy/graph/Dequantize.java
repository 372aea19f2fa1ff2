package io.convoy.graph;

import static io.convoy.tensor.Checks.requireInput;
import static java.util.Objects.requireNonNull;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.tensor.TensorType;

/** {@code x = scale * (q - zeroPoint)}, by the tensor's own scale and zero point. */
public record Dequantize() implements Layer {
  @Override
  public TensorType outputType(TensorType input) {
    requireInput(
        input.quantization() != null, "Invalid input: dequantize takes a quantised tensor");
    return new TensorType(input.shape(), null);
  }

  @Override
  public Node lower(Value input) {
    return Nodes.times(input.node(), requireNonNull(input.quantization()).scale());
  }

  @Override
  public String toString() {
    return "dequantize";
  }
}
