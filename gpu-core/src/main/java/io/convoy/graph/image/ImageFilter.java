package io.convoy.graph.image;

import io.convoy.graph.RowFormat;
import java.util.Locale;
import java.util.OptionalInt;

/**
 * Correlates each channel of an image or a tensor with a kernel. An image's alpha is left alone.
 */
public record ImageFilter(FilterKernel kernel, Border border) implements ImageStep {
  /** What lies beyond the edge. */
  public enum Border {
    /** A mirror image, without repeating the edge itself. */
    REFLECT101,
    REPLICATE,
    ZERO
  }

  @Override
  public RowFormat resultOf(RowFormat input) {
    if (input instanceof RowFormat.OfTensor) {
      Formats.planes(input);
    }
    return input;
  }

  @Override
  public OptionalInt reach() {
    return OptionalInt.of(kernel.reach());
  }

  @Override
  public String toString() {
    return "filter[" + kernel + ", " + border.name().toLowerCase(Locale.ROOT) + "]";
  }
}
