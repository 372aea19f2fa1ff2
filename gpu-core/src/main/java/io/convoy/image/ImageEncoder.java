package io.convoy.image;

import static io.convoy.tensor.Checks.require;

import io.convoy.options.Options;
import java.io.Serializable;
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
}
