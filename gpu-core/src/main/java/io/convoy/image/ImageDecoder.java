package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;
import static java.util.Objects.requireNonNull;

import io.convoy.tensor.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.plugins.tiff.BaselineTIFFTagSet;
import javax.imageio.plugins.tiff.TIFFDirectory;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes JPEG, PNG, TIFF, BMP and GIF on the host. EXIF orientation is applied; ICC profiles are
 * not, as in Pillow and torchvision.
 *
 * @param maxPixels larger images are refused before any memory is set aside for them
 */
public record ImageDecoder(long maxPixels) {
  // ImageIO only warns of these, and fills what is missing with grey.
  private static final Pattern DAMAGE =
      Pattern.compile("(?i)truncated|premature end|bad huffman code|instead of RST");

  /**
   * Decodes a file's content.
   *
   * @throws BadInputException if it is not a whole image in a known format
   */
  public Pixels decode(byte[] file) {
    return decode(
        file,
        (reader, jpeg, orientation) ->
            (isCmyk(jpeg)
                    ? Rasters.ofCmykJpeg(
                        reader.readRaster(0, null), requireNonNull(jpeg).adobeTransform())
                    : Rasters.of(reader.read(0)))
                .oriented(orientation));
  }

  /** The same, keeping every band and every bit. */
  public Bands decodeBands(byte[] file) {
    return decode(
        file,
        (reader, jpeg, orientation) -> {
          requireInput(
              !isCmyk(jpeg), "Cannot read the bands of a CMYK JPEG unchanged: read it as rgb");
          return Bands.of(reader.read(0).getRaster(), orientation);
        });
  }

  private interface Extraction<T> {
    T from(ImageReader reader, @Nullable JpegHeader jpeg, int orientation) throws IOException;
  }

  private static boolean isCmyk(@Nullable JpegHeader jpeg) {
    return jpeg != null && jpeg.components() == 4;
  }

  private <T> T decode(byte[] file, Extraction<T> extraction) {
    requireInput(file.length > 0, "Cannot read the image: the file is empty");
    JpegHeader jpeg = JpegHeader.isJpeg(file) ? JpegHeader.parse(file) : null;
    try (ImageInputStream in =
        new MemoryCacheImageInputStream(
            new ByteArrayInputStream(jpeg == null ? file : jpeg.withoutProfile()))) {
      ImageReader reader = readerFor(in);
      try {
        return read(
            reader,
            () ->
                extraction.from(
                    reader, jpeg, jpeg == null ? Orientation.inFile(file) : jpeg.orientation()));
      } finally {
        reader.dispose();
      }
    } catch (BadInputException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // ImageIO reports running out of memory as if the file were at fault.
      if (e.getCause() instanceof OutOfMemoryError error) {
        throw error;
      }
      throw new BadInputException(
          "Cannot read the image: it is damaged or of an unsupported kind (" + e.getMessage() + ")",
          e);
    }
  }

  private interface Reading<T> {
    T run() throws IOException;
  }

  /** Refuses what is too large before the reading, and what proves damaged after it. */
  private <T> T read(ImageReader reader, Reading<T> reading) throws IOException {
    long pixels = (long) reader.getWidth(0) * reader.getHeight(0);
    requireInput(
        pixels <= maxPixels,
        "Cannot read the image: %s x %s pixels exceed the limit of %s (spark.convoy.image.maxPixels)",
        reader.getWidth(0),
        reader.getHeight(0),
        maxPixels);
    // ImageIO inverts the inks of these.
    requireInput(
        !(reader.getFormatName().startsWith("tif")
            && isCmykJpeg(TIFFDirectory.createFromMetadata(reader.getImageMetadata(0)))),
        "Cannot read the image: TIFF files that hold a CMYK JPEG are not supported");
    List<String> warnings = new ArrayList<>();
    reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
    T image = reading.run();
    for (String warning : warnings) {
      requireInput(
          !DAMAGE.matcher(warning).find(), "Cannot read the image: it is damaged (%s)", warning);
    }
    return image;
  }

  private static boolean isCmykJpeg(TIFFDirectory tags) {
    Map<Integer, Integer> signs =
        Map.of(
            BaselineTIFFTagSet.TAG_COMPRESSION, BaselineTIFFTagSet.COMPRESSION_JPEG,
            BaselineTIFFTagSet.TAG_PHOTOMETRIC_INTERPRETATION,
                BaselineTIFFTagSet.PHOTOMETRIC_INTERPRETATION_CMYK);
    return signs.entrySet().stream()
        .allMatch(
            sign ->
                tags.containsTIFFField(sign.getKey())
                    && tags.getTIFFField(sign.getKey()).getAsInt(0) == sign.getValue());
  }

  private static ImageReader readerFor(ImageInputStream in) throws IOException {
    Iterator<ImageReader> readers = ImageIO.getImageReaders(in);
    ImageReader reader = readers.hasNext() ? readers.next() : null;
    // WBMP has no signature, so its reader claims all sorts of files.
    if (reader == null || reader.getFormatName().equalsIgnoreCase("wbmp")) {
      throw new BadInputException(
          "Cannot read the image: it is not a JPEG, PNG, TIFF, BMP or GIF file");
    }
    reader.setInput(in, true, true);
    return reader;
  }
}
