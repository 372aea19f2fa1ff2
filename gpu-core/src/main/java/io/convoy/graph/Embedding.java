package io.convoy.graph;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.kernels.Elementwise;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.util.List;

/**
 * Turns each result of a model into an embedding.
 *
 * @param pooled whether to average over the positions, leaving one value for each channel
 * @param normalized whether to scale to a length of 1
 * @param layout where a result of rank 3 has its channels; those of lower rank have them last
 */
public record Embedding(boolean pooled, boolean normalized, Layout layout) implements Op {
  // As in PyTorch, so that a vector of zeros stays one.
  private static final double LEAST_LENGTH = 1e-12;

  @Override
  public List<TensorType> outputTypes(List<TensorType> inputs) {
    return inputs.stream()
        .map(input ->
            pooled ? TensorType.floats(layoutOf(input.shape()).channels(input.shape())) : input)
        .toList();
  }

  @Override
  public List<Value> lower(List<Value> inputs) {
    return inputs.stream().map(input -> new Value(embed(input.node()), null)).toList();
  }

  private Node embed(Node x) {
    if (pooled) {
      Layout order = layoutOf(x.shape());
      Node batched = Nodes.reshape(x, x.shape().prepend(1));
      int first = order == Layout.CHW ? 2 : 1;
      x =
          Nodes.reshape(
              Nodes.mean(batched, Nodes.axes(first, first + x.rank() - 1)),
              Shape.of(order.channels(x.shape())));
    }
    if (!normalized) {
      return x;
    }
    Node length =
        Nodes.apply(
            Elementwise.SQRT,
            Nodes.reduce(Nodes.multiply(x, x), Elementwise.ADD, Nodes.axes(0, x.rank())));
    return Nodes.divide(x, Nodes.apply(Elementwise.MAX, length, Nodes.number(LEAST_LENGTH)));
  }

  private Layout layoutOf(Shape shape) {
    return shape.rank() >= 3 ? layout : Layout.HWC;
  }

  @Override
  public String toString() {
    return "embedding";
  }
}
