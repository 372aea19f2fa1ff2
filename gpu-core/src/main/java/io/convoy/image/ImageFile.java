package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.tensor.BadInputException;
import java.awt.Dimension;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.spi.ImageReaderSpi;

/**
 * The first image of a file, as stored. Subclasses add what their format's ImageIO reader leaves
 * out. Each file gets a new reader, as a used one would lend it the tables of the file before.
 */
sealed class ImageFile implements AutoCloseable
    permits GifFile, JpegFile, PngFile, TiffFile, WebpFile {
  // The readers only warn of these, and fill in what is missing.
  private static final Pattern DAMAGE =
      Pattern.compile(
          "(?i)truncated|premature end|bad \\w+ code|instead of RST|nothing to decode"
              + "|not implemented|unknown WebP alpha");

  /** The samples of one pixel. A palette counts as its colours. */
  record Depth(int channels, int bits) {}

  final ImageReader reader;
  final List<String> warnings = new ArrayList<>();
  private final ByteStream stream;

  ImageFile(ImageReaderSpi provider, ByteStream stream) throws IOException {
    this.stream = stream;
    reader = provider.createReaderInstance();
    reader.setInput(stream, /* seekForwardOnly= */ false, /* ignoreMetadata= */ true);
    reader.addIIOReadWarningListener((source, warning) -> warnings.add(warning));
  }

  static ImageFile open(byte[] file) throws IOException {
    ImageFormat format = ImageFormat.require(file);
    return switch (format) {
      case JPEG -> new JpegFile(file);
      case PNG -> new PngFile(file);
      case TIFF -> new TiffFile(file);
      case BMP -> new ImageFile(JdkCodecs.BMP_READER, withTrueLength(file));
      case GIF -> new GifFile(file);
      case WEBP -> new WebpFile(file);
      case AVIF, HEIC, JPEG_XL, JPEG_2000 ->
          throw new BadInputException(
              "Cannot read the image: "
                  + format.name().replace('_', ' ')
                  + " files are not supported. Convert it to JPEG or PNG");
    };
  }

  /** Some programs leave a bitmap's length 0, which the reader would refuse. */
  private static ByteStream withTrueLength(byte[] bitmap) {
    ByteBuffer head = ByteBuffer.allocate(6).order(ByteOrder.LITTLE_ENDIAN);
    return new ByteStream(
        head.put(bitmap, 0, 2).putInt(bitmap.length).array(), ByteBuffer.wrap(bitmap), 6);
  }

  Dimension size() throws IOException {
    return new Dimension(reader.getWidth(0), reader.getHeight(0));
  }

  Depth depth() throws IOException {
    ColorModel model = reader.getImageTypes(0).next().getColorModel();
    if (model instanceof IndexColorModel palette) {
      PixelOrder order = Rasters.orderOf(palette);
      return new Depth(order.bytes(), order == PixelOrder.GREY ? palette.getPixelSize() : 8);
    }
    return new Depth(model.getNumComponents(), model.getComponentSize(0));
  }

  final boolean hasDeepColours() throws IOException {
    Depth depth = depth();
    if (depth.bits <= 8) {
      return false;
    }
    ColorModel model = reader.getRawImageType(0).getColorModel();
    int colours = model.getNumColorComponents();
    return (colours == 1 || colours == 3) && depth.channels == colours + (model.hasAlpha() ? 1 : 0);
  }

  /** The value of an alpha sample that hides what is behind it. */
  float opaque() throws IOException {
    return (float) (Math.pow(2, depth().bits) - 1);
  }

  int orientation() {
    return Orientation.UPRIGHT;
  }

  /** The ICC profile, or no bytes. */
  ByteBuffer profile() {
    return ByteBuffer.allocate(0);
  }

  Pixels pixels() throws IOException {
    return Rasters.toPixels(read(), null);
  }

  Raster bands() throws IOException {
    return read().getRaster();
  }

  BufferedImage read() throws IOException {
    return reader.read(0);
  }

  /** In the file's own layout, which the reader copies a row at a time and does not recolour. */
  final BufferedImage readAsStored() throws IOException {
    ImageReadParam param = reader.getDefaultReadParam();
    param.setDestination(
        reader.getRawImageType(0).createBufferedImage(reader.getWidth(0), reader.getHeight(0)));
    return reader.read(0, param);
  }

  /** Fails if what has been read proved damaged. */
  void requireIntact() {
    for (String warning : warnings) {
      requireInput(
          !DAMAGE.matcher(warning).find(),
          "Cannot read the image: it is damaged or of an unsupported kind (%s)",
          warning);
    }
  }

  @Override
  public final void close() throws IOException {
    reader.dispose();
    stream.close();
  }
}
