package io.convoy.graph.image;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.Pipeline;
import io.convoy.graph.RowFormat;
import io.convoy.graph.Stage;
import java.util.List;
import java.util.OptionalInt;

/** A stage with one input and one result. Its text holds all of its settings. */
public sealed interface ImageStep extends Stage
    permits Recolour, ImageResize, ImageFilter, ToTensor, ToImage {
  /**
   * The format of the result.
   *
   * @throws BadInputException if the step cannot take such an input
   */
  RowFormat resultOf(RowFormat input);

  /** Whether the result is the input itself. */
  default boolean keeps(RowFormat input) {
    return false;
  }

  /** As in {@link Pipeline#reach}. */
  default OptionalInt reach() {
    return OptionalInt.of(0);
  }

  @Override
  default List<RowFormat> resultsOf(List<RowFormat> inputs) {
    requireInput(inputs.size() == 1, "Invalid input: it holds %s tensors, not one", inputs.size());
    return List.of(resultOf(inputs.get(0)));
  }
}
