package io.convoy.image;

import static io.convoy.tensor.Checks.require;

import io.convoy.options.Options;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Writes PNG or JPEG files.
 *
 * @param quality libjpeg's, from 1 to 100
 */
public record ImageEncoder(ImageFormat format, int quality) implements Serializable {
  public static final int DEFAULT_QUALITY = 95;

  private static final List<ImageFormat> FORMATS = List.of(ImageFormat.PNG, ImageFormat.JPEG);
  private static final int COLOUR_SPACE_AT = 16;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  public ImageEncoder {
    require(FORMATS.contains(format), "Invalid format %s: expected png or jpeg", format);
    require(quality >= 1 && quality <= 100, "Invalid quality %s: expected 1 to 100", quality);
  }

  /** Reads the options {@code format} and {@code quality}. */
  public static ImageEncoder of(Options options) {
    ImageFormat format =
        options.text("format").orElse("").equalsIgnoreCase("jpg")
            ? ImageFormat.JPEG
            : options.choice("format", FORMATS).orElse(ImageFormat.PNG);
    return new ImageEncoder(format, options.integer("quality").orElse(DEFAULT_QUALITY));
  }

  public byte[] encode(Pixels image) {
    return encode(image, new byte[0]);
  }

  /** With an ICC profile, unless that describes other colours than the image's, such as inks. */
  public byte[] encode(Pixels image, byte[] profile) {
    String space =
        profile.length < COLOUR_SPACE_AT + 4
            ? ""
            : new String(profile, COLOUR_SPACE_AT, 4, StandardCharsets.ISO_8859_1);
    byte[] kept =
        space.equals(image.order() == PixelOrder.GREY ? "GRAY" : "RGB ") ? profile : new byte[0];
    return format == ImageFormat.PNG
        ? PngWriter.write(image, kept)
        : JpegWriter.write(image, quality, kept);
  }

  /** Copies a row in a file's order: red first, and alpha only if {@code size} is 4. */
  static void copyRow(Pixels image, int y, int size, byte[] row, int start) {
    byte[] data = image.data();
    int step = image.order().bytes();
    int from = y * image.width() * step;
    int end = start + image.width() * size;
    if (image.order().offsetOf(0) == 0) {
      System.arraycopy(data, from, row, start, end - start);
      return;
    }
    // A whole int at a time, but for the last pixel. A byte too many is overwritten by the next.
    int to = start;
    for (; to + Integer.BYTES <= end; to += size, from += step) {
      int bgra = (int) INTS.get(data, from);
      INTS.set(row, to, Integer.rotateRight(Integer.reverseBytes(bgra), 8));
    }
    for (int channel = 0; to < end; channel++) {
      row[to++] = data[from + 2 - channel];
    }
  }
}
