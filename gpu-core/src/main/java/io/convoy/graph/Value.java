package io.convoy.graph;

import io.convoy.graph.node.Node;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.TensorType;
import org.jspecify.annotations.Nullable;

/** What passes between operators. If it is quantised, the node holds {@code q - zeroPoint}. */
public record Value(Node node, @Nullable Quantization quantization) {
  /** One of a row's inputs. */
  public static Value input(TensorType type) {
    return new Value(new Node.Input(type.shape()), type.quantization());
  }

  public TensorType type() {
    return new TensorType(node.shape(), quantization);
  }
}
