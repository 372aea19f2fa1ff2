package io.convoy.graph;

import static io.convoy.tensor.Checks.require;

import io.convoy.image.Preprocessing;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operators that one row passes through, in order. The engine adds the batch axis.
 *
 * @param preprocessing what is done to inputs that are images, or null for nothing
 */
public record Graph(@Nullable Preprocessing preprocessing, List<Op> ops) implements Serializable {
  public Graph {
    ops = List.copyOf(ops);
    require(!ops.isEmpty(), "Invalid model: it has no layers");
  }

  public static Graph of(Op... ops) {
    return new Graph(null, List.of(ops));
  }

  /** This graph, with its result fed to {@code next}. */
  public Graph then(Graph next) {
    return new Graph(preprocessing, Stream.concat(ops.stream(), next.ops.stream()).toList());
  }

  /**
   * The types of the results.
   *
   * @throws BadInputException if some operator cannot take its input
   */
  public List<TensorType> outputTypes(List<TensorType> inputs) {
    List<TensorType> types = inputs;
    for (int i = 0; i < ops.size(); i++) {
      try {
        types = ops.get(i).outputTypes(types);
      } catch (BadInputException e) {
        throw ops.size() == 1
            ? e
            : new BadInputException("Layer " + (i + 1) + ": " + e.getMessage(), e);
      }
    }
    return types;
  }

  public List<Value> lower(List<Value> inputs) {
    List<Value> values = inputs;
    for (Op op : ops) {
      values = op.lower(values);
    }
    return values;
  }

  /** The order in which an image's axes are given to this graph. */
  public Layout imageLayout() {
    return ops.stream().flatMap(op -> op.imageLayout().stream()).findFirst().orElse(Layout.CHW);
  }

  /** What the first operator sees of an image of unknown size. */
  public TensorType imageType() {
    List<Integer> size =
        preprocessing == null ? List.of(Shape.UNKNOWN, Shape.UNKNOWN) : preprocessing.size();
    return imageType(size.get(0), size.get(1));
  }

  /** The same for an image of a known size after preprocessing. */
  public TensorType imageType(int height, int width) {
    return new TensorType(
        imageLayout()
            .shape(preprocessing == null ? 3 : preprocessing.colours().count(), height, width),
        null);
  }

  @Override
  public String toString() {
    return ops.stream().map(Op::toString).collect(Collectors.joining(" > "));
  }
}
