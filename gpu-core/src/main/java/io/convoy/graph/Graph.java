package io.convoy.graph;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.image.ImageResize;
import io.convoy.graph.image.ImageStep;
import io.convoy.graph.image.Recolour;
import io.convoy.graph.image.ToTensor;
import io.convoy.image.Preprocessing;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.Layout;
import io.convoy.tensor.TensorType;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operators that one row passes through, in order. The engine adds the batch axis.
 *
 * @param preprocessing what is done to inputs that are images, or null for nothing
 */
public record Graph(@Nullable Preprocessing preprocessing, List<Op> ops) implements Stage {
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

  /** What makes a tensor of each input that is an image. Without preprocessing, that is its RGB. */
  public List<ImageStep> imageSteps() {
    if (preprocessing == null) {
      return List.of(ToTensor.plain(Preprocessing.Colours.RGB, imageLayout()));
    }
    Preprocessing.Colours colours = preprocessing.colours();
    ToTensor toTensor =
        new ToTensor(
            colours,
            imageLayout(),
            preprocessing.scale(),
            preprocessing.mean(),
            preprocessing.std());
    return colours == Preprocessing.Colours.UNCHANGED
        ? List.of(toTensor)
        : List.of(
            new Recolour(
                colours == Preprocessing.Colours.GREY ? Recolour.Mode.GREY : Recolour.Mode.RGB),
            new ImageResize(preprocessing.resizing()),
            toTensor);
  }

  @Override
  public List<RowFormat> resultsOf(List<RowFormat> inputs) {
    return outputTypes(inputs.stream().map(this::typeOf).toList()).stream()
        .<RowFormat>map(RowFormat.OfTensor::new)
        .toList();
  }

  @Override
  public Reading reading() {
    return imageSteps().get(0).reading();
  }

  /** An input as the first operator sees it. */
  public TensorType typeOf(RowFormat input) {
    return input instanceof RowFormat.OfTensor tensor
        ? tensor.type()
        : typeOf(Pipeline.of(imageSteps()).resultsOf(List.of(input)).get(0));
  }

  @Override
  public String toString() {
    return ops.stream().map(Op::toString).collect(Collectors.joining(" > "));
  }
}
