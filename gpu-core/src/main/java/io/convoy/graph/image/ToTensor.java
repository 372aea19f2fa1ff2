package io.convoy.graph.image;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.RowFormat;
import io.convoy.image.Preprocessing;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;

/**
 * Turns each sample of an image into {@code (sample * scale - mean) / std}.
 *
 * @param colours which channels to take; for {@code GREY}, the image must be grey already
 * @param mean one for all channels or one for each; likewise {@code std}
 */
public record ToTensor(
    Preprocessing.Colours colours, Layout layout, double scale, List<Double> mean, List<Double> std)
    implements ImageStep {

  /** Keeps the values as they are. */
  public static ToTensor plain(Preprocessing.Colours colours, Layout layout) {
    return new ToTensor(colours, layout, 1, List.of(0.0), List.of(1.0));
  }

  @Override
  public RowFormat resultOf(RowFormat input) {
    RowFormat.Picture picture = Formats.picture(input);
    int channels = colours.count();
    if (colours == Preprocessing.Colours.UNCHANGED && picture.height() != Shape.UNKNOWN) {
      channels = picture.channels();
      for (List<Double> values : List.of(mean, std)) {
        requireInput(
            values.size() == 1 || values.size() == channels,
            "Invalid image: it has %s bands, but preprocess has values for %s",
            channels,
            values.size());
      }
    }
    return new RowFormat.OfTensor(
        new TensorType(layout.shape(channels, picture.height(), picture.width()), null));
  }

  @Override
  public Reading reading() {
    return colours == Preprocessing.Colours.UNCHANGED ? Reading.BANDS : Reading.PIXELS;
  }

  @Override
  public OptionalInt reach() {
    return layout == Layout.CHW ? OptionalInt.of(0) : OptionalInt.empty();
  }

  @Override
  public String toString() {
    boolean plain = equals(plain(colours, layout));
    return ("to_tensor"
            + (plain ? List.of(colours, layout) : List.of(colours, layout, scale, mean, std)))
        .toLowerCase(Locale.ROOT);
  }
}
