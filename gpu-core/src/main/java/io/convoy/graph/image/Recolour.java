package io.convoy.graph.image;

import io.convoy.graph.RowFormat;
import io.convoy.image.PixelOrder;
import java.util.Locale;

/**
 * Gives an image other channels, as Pillow's {@code convert} does: alpha is dropped or made opaque.
 *
 * @param reading {@code PIXELS}, or {@code DEEP_PIXELS} where a {@link ToTensor} follows
 */
public record Recolour(Mode mode, Reading reading) implements ImageStep {
  /** The channels of the result. */
  public enum Mode {
    GREY,
    RGB,
    RGBA,
    /** The same ones, blue first, as in Spark's images. */
    BLUE_FIRST
  }

  public Recolour(Mode mode) {
    this(mode, Reading.PIXELS);
  }

  @Override
  public RowFormat resultOf(RowFormat input) {
    RowFormat.Picture picture = Formats.picture(input);
    int channels =
        switch (mode) {
          case GREY -> 1;
          case RGB -> 3;
          case RGBA -> 4;
          case BLUE_FIRST -> picture.channels();
        };
    if (picture instanceof RowFormat.OfBands bands) {
      return new RowFormat.OfBands(bands.height(), bands.width(), channels, bands.opaque());
    }
    return channels == picture.channels() && mode != Mode.BLUE_FIRST
        ? input
        : new RowFormat.OfImage(picture.height(), picture.width(), PixelOrder.blueFirst(channels));
  }

  @Override
  public boolean keeps(RowFormat input) {
    return resultOf(input).equals(input);
  }

  @Override
  public String toString() {
    return (reading == Reading.PIXELS ? "" : "deep ") + mode.name().toLowerCase(Locale.ROOT);
  }
}
