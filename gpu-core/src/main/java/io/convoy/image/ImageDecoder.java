package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.tensor.BadInputException;
import java.awt.Dimension;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Decodes JPEG, PNG, TIFF, BMP, GIF and WebP on the host. EXIF orientation is applied; ICC profiles
 * are not, as in Pillow and torchvision. Every method throws {@link BadInputException} for what is
 * not a whole image in one of those formats.
 *
 * @param maxPixels larger images are refused before any memory is set aside for them
 */
public record ImageDecoder(long maxPixels) {
  /** Gives BGRA if the file has transparency, and otherwise grey, RGB or BGR. */
  public Pixels decode(byte[] file) {
    return read(file, image -> image.pixels().oriented(image.orientation()));
  }

  /** Keeps every band and every bit. A palette gives its indices. */
  public Bands decodeBands(byte[] file) {
    return read(file, ImageDecoder::bandsOf);
  }

  /** The bands of a grey or RGB file, with or without alpha, if they are deeper than 8 bits. */
  public Optional<Bands> decodeDeep(byte[] file) {
    return read(
        file, image -> image.hasDeepColours() ? Optional.of(bandsOf(image)) : Optional.empty());
  }

  /** Reads no pixels, so it does not find damage among them. */
  public static ImageInfo header(byte[] file) {
    return open(
        file,
        image -> {
          Dimension size = image.size();
          Orientation turn = new Orientation(image.orientation(), size.height, size.width);
          ImageFile.Depth depth = image.depth();
          return new ImageInfo(
              turn.uprightHeight(), turn.uprightWidth(), depth.channels(), depth.bits());
        });
  }

  /** The file's ICC profile, or no bytes. */
  public static byte[] profile(byte[] file) {
    ByteBuffer stored = open(file, ImageFile::profile);
    byte[] profile = new byte[stored.remaining()];
    stored.get(profile);
    return profile;
  }

  private static Bands bandsOf(ImageFile image) throws IOException {
    return new Bands(image.bands(), image.orientation(), image.opaque());
  }

  private interface Reading<T> {
    T from(ImageFile image) throws IOException;
  }

  /** Refuses what is too large before the reading, and what proves damaged after it. */
  private <T> T read(byte[] file, Reading<T> reading) {
    return open(
        file,
        image -> {
          Dimension size = image.size();
          requireInput(
              size.width > 0 && size.height > 0,
              "Cannot read the image: its header gives it no pixels");
          requireInput(
              (long) size.width * size.height <= maxPixels,
              "Cannot read the image: %s x %s pixels exceed the limit of %s (spark.convoy.image.maxPixels)",
              size.width,
              size.height,
              maxPixels);
          requireRoom(size, image.depth());
          T result = reading.from(image);
          image.requireIntact();
          return result;
        });
  }

  /** Running out of heap would end the executor. A turned image needs the room twice. */
  private static void requireRoom(Dimension size, ImageFile.Depth depth) {
    double bytes =
        (double) size.width * size.height * depth.channels() * Math.ceil(depth.bits() / 8.0);
    long heap = Runtime.getRuntime().maxMemory();
    requireInput(
        bytes <= heap / 3.0,
        "Cannot read the image: its %s x %s pixels take %s MB, over a third of the heap's %s MB. Raise spark.executor.memory",
        size.width,
        size.height,
        (long) bytes >> 20,
        heap >> 20);
  }

  private static <T> T open(byte[] file, Reading<T> reading) {
    try (ImageFile image = ImageFile.open(file)) {
      return reading.from(image);
    } catch (BadInputException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // ImageIO reports running out of memory as if the file were at fault.
      if (e.getCause() instanceof OutOfMemoryError error) {
        throw error;
      }
      throw new BadInputException(
          e instanceof EOFException || e.getCause() instanceof EOFException
              ? "Cannot read the image: it is damaged (it is cut short)"
              : "Cannot read the image: it is damaged or of an unsupported kind ("
                  + (e.getMessage() != null ? e.getMessage() : e.getClass().getSimpleName())
                  + ")",
          e);
    }
  }
}
