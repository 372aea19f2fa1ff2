package io.convoy.graph.image;

import static io.convoy.tensor.Checks.require;
import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.RowFormat;
import io.convoy.image.PixelOrder;
import io.convoy.tensor.Shape;
import java.util.List;

/**
 * Turns a tensor of one, three (RGB) or four (RGBA) channels into an image, rounding and
 * saturating.
 *
 * @param low the value that becomes 0; {@code high} becomes 255
 * @param argmax whether the image instead holds the number of each pixel's highest channel
 */
public record ToImage(double low, double high, boolean argmax) implements ImageStep {
  public ToImage {
    require(
        Float.isFinite((float) (255 / (high - low))) && Double.isFinite(high - low),
        "Invalid range [%s, %s]: its ends must be finite, and differ",
        low,
        high);
  }

  @Override
  public RowFormat resultOf(RowFormat input) {
    Shape shape = Formats.planes(input);
    int channels = shape.extent(0);
    requireInput(
        argmax ? channels <= 256 : List.of(Shape.UNKNOWN, 1, 3, 4).contains(channels),
        argmax
            ? "Invalid input shape %s: a mask can tell at most 256 channels apart"
            : "Invalid input shape %s: an image needs 1, 3 or 4 channels, first. For a mask of classes, set argmax",
        shape);
    return new RowFormat.OfImage(
        shape.extent(1),
        shape.extent(2),
        PixelOrder.blueFirst(argmax ? 1 : channels == Shape.UNKNOWN ? 3 : channels));
  }

  @Override
  public String toString() {
    return "to_image" + (argmax ? "[argmax]" : List.of(low, high));
  }
}
