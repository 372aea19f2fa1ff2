package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.tensor.BadInputException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The kinds of image file that Convoy recognises. It reads the first six. */
public enum ImageFormat {
  JPEG("\\xFF\\xD8\\xFF", "jpg", "jpeg", "jpe", "jfif", "mpo"),
  PNG("\\x89PNG\r\n\\x1A\n", "png", "apng"),
  TIFF("II[*+]\\x00|MM\\x00[*+]", "tif", "tiff"),
  BMP("BM.{12}[\\x0C\\x10\\x28\\x34\\x38\\x40\\x6C\\x7C]\\x00{3}", "bmp"),
  GIF("GIF8[79]a", "gif"),
  WEBP("RIFF.{4}WEBP", "webp"),
  // AVIF comes first, since it may list HEIF's brand before its own.
  AVIF(".{4}ftyp(?:.{4})*avi[fs]", "avif"),
  HEIC(".{4}ftyp(?:he[iv][cxms]|m[is]f1)", "heic", "heif", "hif"),
  JPEG_XL("\\xFF\\x0A|\\x00{3}\\x0CJXL ", "jxl"),
  JPEG_2000("\\xFF\\x4F\\xFF\\x51|\\x00{3}\\x0CjP  ", "jp2", "j2k");

  private static final int SIGNATURE_BYTES = 32;

  private final Pattern signature;

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<String> extensions;

  ImageFormat(String signature, String... extensions) {
    this.signature = Pattern.compile(signature, Pattern.DOTALL);
    this.extensions = List.of(extensions);
  }

  /** The format that a file's first bytes announce. */
  public static Optional<ImageFormat> ofContent(byte[] file) {

    String start =
        new String(file, 0, Math.min(file.length, SIGNATURE_BYTES), StandardCharsets.ISO_8859_1);
    return Arrays.stream(values())
        .filter(format -> format.signature.matcher(start).lookingAt())
        .findFirst();
  }

  /** The format that a name's extension claims, in any letter case. */
  public static Optional<ImageFormat> ofName(String name) {
    int dot = name.lastIndexOf('.');
    String extension = dot < 0 ? "" : name.substring(dot + 1).toLowerCase(Locale.ROOT);
    return Arrays.stream(values())
        .filter(format -> format.extensions.contains(extension))
        .findFirst();
  }

  static ImageFormat require(byte[] file) {
    requireInput(file.length > 0, "Cannot read the image: the file is empty");
    return ofContent(file)
        .orElseThrow(() ->
            new BadInputException(
                "Cannot read the image: it is not a JPEG, PNG, TIFF, BMP, GIF or WebP file"));
  }

  /** The usual one, with no dot. */
  public String extension() {
    return extensions.get(0);
  }
}
