package io.convoy.graph;

import static io.convoy.tensor.Checks.require;

import io.convoy.tensor.BadInputException;
import io.convoy.tensor.Layout;
import io.convoy.tensor.TensorType;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The operators that one row passes through, in order. The engine adds the batch axis. */
public record Graph(List<Op> ops) implements Serializable {
  public Graph {
    ops = List.copyOf(ops);
    require(!ops.isEmpty(), "Invalid model: it has no layers");
  }

  public static Graph of(Op... ops) {
    return new Graph(List.of(ops));
  }

  /** This graph, with its result fed to {@code next}. */
  public Graph then(Graph next) {
    return new Graph(Stream.concat(ops.stream(), next.ops.stream()).toList());
  }

  /**
   * The type of the result.
   *
   * @throws BadInputException if some operator cannot take its input
   */
  public TensorType outputType(TensorType input) {
    TensorType type = input;
    for (int i = 0; i < ops.size(); i++) {
      try {
        type = ops.get(i).outputType(type);
      } catch (BadInputException e) {
        throw ops.size() == 1
            ? e
            : new BadInputException("Layer " + (i + 1) + ": " + e.getMessage(), e);
      }
    }
    return type;
  }

  /** The order in which an image's axes are given to this graph. */
  public Layout imageLayout() {
    for (Op op : ops) {
      if (op instanceof DepthwiseConv2d depthwise) {
        return depthwise.template().layout();
      }
      if (op instanceof Conv2d conv) {
        return conv.layout();
      }
    }
    return Layout.CHW;
  }

  @Override
  public String toString() {
    return ops.stream().map(Op::toString).collect(Collectors.joining(" > "));
  }
}
