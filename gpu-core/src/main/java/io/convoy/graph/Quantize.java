package io.convoy.graph;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.kernels.Elementwise;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.TensorType;

/** {@code q = clamp(round(x / scale) + zeroPoint)}, ties to even. NaN becomes the zero point. */
public record Quantize(Quantization quantization) implements Layer {
  @Override
  public TensorType outputType(TensorType input) {
    requireInput(input.quantization() == null, "Invalid input: it is already quantised");
    return new TensorType(input.shape(), quantization);
  }

  @Override
  public Node lower(Value input) {
    Node level =
        Nodes.apply(
            Elementwise.ROUND, Nodes.divide(input.node(), Nodes.number(quantization.scale())));
    Node isNumber = Nodes.apply(Elementwise.EQUAL, level, level);
    return Nodes.apply(
        Elementwise.WHERE,
        isNumber,
        Nodes.clip(level, quantization.lowest(), quantization.highest()),
        Nodes.number(0));
  }

  @Override
  public String toString() {
    return "quantize[" + quantization.type() + "]";
  }
}
