package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import java.awt.Dimension;
import java.awt.Point;
import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.IndexColorModel;
import java.awt.image.PixelInterleavedSampleModel;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Between Java's images and plain samples, with no colour management. */
final class Rasters {
  static final String READ_UNCHANGED =
      "Decode it with mode unchanged, or preprocess it with channels unchanged";

  private Rasters() {}

  /** Shares interleaved samples. */
  static WritableRaster wrap(byte[] samples, int height, int width) {
    int bands = samples.length / height / width;
    return Raster.createInterleavedRaster(
        new DataBufferByte(samples, samples.length),
        width,
        height,
        width * bands,
        bands,
        IntStream.range(0, bands).toArray(),
        null);
  }

  /** Shares grey or RGB samples. ImageIO's JPEG codec copies whole rows only in this order. */
  static BufferedImage imageOf(byte[] samples, int height, int width) {
    WritableRaster raster = wrap(samples, height, width);
    ColorModel model =
        new ComponentColorModel(
            ColorSpace.getInstance(
                raster.getNumBands() == 1 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB),
            /* hasAlpha= */ false,
            /* isAlphaPremultiplied= */ false,
            Transparency.OPAQUE,
            DataBuffer.TYPE_BYTE);
    return new BufferedImage(model, raster, false, null);
  }

  static byte[] bytesOf(Raster raster) {
    return ((DataBufferByte) raster.getDataBuffer()).getData();
  }

  /** A frame of an animation on a canvas whose other samples are all {@code fill}. */
  static BufferedImage onCanvas(BufferedImage frame, Point corner, Dimension size, int fill) {
    if (frame.getRaster().getBounds().getSize().equals(size)) {
      return frame;
    }
    WritableRaster canvas =
        frame.getRaster().createCompatibleWritableRaster(size.width, size.height);
    int[] row = new int[size.width * canvas.getNumBands()];
    Arrays.fill(row, fill);
    for (int y = 0; y < size.height; y++) {
      canvas.setPixels(0, y, size.width, 1, row);
    }
    canvas.setRect(corner.x, corner.y, frame.getRaster());
    return new BufferedImage(frame.getColorModel(), canvas, false, null);
  }

  /**
   * Takes the image's own array where it can, so the image must not be used again.
   *
   * @param transparent the samples of the one colour that is transparent, if there is one
   */
  static Pixels toPixels(BufferedImage image, int @Nullable [] transparent) {
    Raster raster = image.getRaster();
    ColorModel model = image.getColorModel();
    int colours = model.getNumColorComponents();
    if (model instanceof IndexColorModel palette && raster.getNumBands() == 1) {
      return lookUp(raster, palette, transparent == null ? -1 : transparent[0]);
    }
    requireColours(
        (colours == 1 || colours == 3 || model.getColorSpace().getType() == ColorSpace.TYPE_CMYK)
            && raster.getNumBands() == colours + (model.hasAlpha() ? 1 : 0),
        raster.getNumBands());
    Pixels shared = transparent == null && !model.isAlphaPremultiplied() ? share(image) : null;
    return shared != null ? shared : convert(raster, model, transparent);
  }

  static void requireColours(boolean allBandsAreColours, int bands) {
    requireInput(
        allBandsAreColours,
        "Cannot read the image as RGB: it has %s bands. %s",
        bands,
        READ_UNCHANGED);
  }

  static PixelOrder orderOf(IndexColorModel palette) {
    if (palette.hasAlpha()) {
      return PixelOrder.BGRA;
    }
    return IntStream.range(0, palette.getMapSize())
            .allMatch(i -> (palette.getRGB(i) & 0xFFFFFF) == palette.getBlue(i) * 0x010101)
        ? PixelOrder.GREY
        : PixelOrder.BGR;
  }

  static byte[] inksToRgb(byte[] cmyk) {
    byte[] rgb = new byte[cmyk.length / 4 * 3];
    for (int from = 0, to = 0; from < cmyk.length; from += 4) {
      for (int ink = 0; ink < 3; ink++) {
        rgb[to++] = (byte) light(cmyk[from + ink] & 0xFF, cmyk[from + 3] & 0xFF);
      }
    }
    return rgb;
  }

  /** Null unless the image is tightly packed 8-bit grey, RGB or RGBA. */
  private static @Nullable Pixels share(BufferedImage image) {
    Raster raster = image.getRaster();
    int bands = raster.getNumBands();
    int height = raster.getHeight();
    int width = raster.getWidth();
    if (!(raster.getSampleModel() instanceof PixelInterleavedSampleModel layout
        && raster.getTransferType() == DataBuffer.TYPE_BYTE
        && image.getColorModel().getPixelSize() == 8 * bands
        && image.getColorModel().getNumColorComponents() == Math.min(bands, 3)
        && bytesOf(raster).length == (long) height * width * bands)) {
      return null;
    }
    byte[] data = bytesOf(raster);
    int[] at = layout.getBandOffsets();
    if (bands < 4) {
      PixelOrder order =
          bands == 1 ? PixelOrder.GREY : at[0] == 0 ? PixelOrder.RGB : PixelOrder.BGR;
      return new Pixels(height, width, order, data);
    }
    for (int pixel = 0; pixel < data.length; pixel += 4) {
      byte red = data[pixel + at[0]];
      byte green = data[pixel + at[1]];
      byte blue = data[pixel + at[2]];
      data[pixel + 3] = data[pixel + at[3]];
      data[pixel] = blue;
      data[pixel + 1] = green;
      data[pixel + 2] = red;
    }
    return new Pixels(height, width, PixelOrder.BGRA, data);
  }

  private static Pixels lookUp(Raster raster, IndexColorModel palette, int transparent) {
    int[] colours = new int[Math.max(palette.getMapSize(), 1 << palette.getPixelSize())];
    Arrays.fill(colours, 0xFF000000);
    palette.getRGBs(colours);
    if (transparent >= 0 && transparent < colours.length) {
      colours[transparent] &= 0xFFFFFF;
    }
    Pixels image = blank(raster, transparent >= 0 ? PixelOrder.BGRA : orderOf(palette));
    int[] row = new int[raster.getWidth()];
    for (int y = 0; y < raster.getHeight(); y++) {
      raster.getPixels(0, y, row.length, 1, row);
      for (int x = 0; x < row.length; x++) {
        row[x] = colours[row[x]];
      }
      putRow(image, y, row);
    }
    return image;
  }

  /** Any depth, layout and kind of alpha, a row at a time. */
  private static Pixels convert(Raster raster, ColorModel model, int @Nullable [] transparent) {
    int bands = raster.getNumBands();
    int colours = model.getNumColorComponents();
    boolean hasAlpha = bands > colours;
    boolean premultiplied = model.isAlphaPremultiplied();
    int[] bits = model.getComponentSize();
    Pixels image =
        blank(
            raster,
            hasAlpha || transparent != null
                ? PixelOrder.BGRA
                : colours == 1 ? PixelOrder.GREY : PixelOrder.BGR);
    int[] row = new int[raster.getWidth()];
    int[] samples = new int[row.length * bands];
    int[] pixel = new int[bands];
    int next = colours == 1 ? 0 : 1;
    for (int y = 0; y < raster.getHeight(); y++) {
      raster.getPixels(0, y, row.length, 1, samples);
      for (int x = 0, at = 0; x < row.length; x++, at += bands) {
        for (int band = 0; band < bands; band++) {
          pixel[band] = toEightBits(samples[at + band], bits[band]);
        }
        boolean keyed =
            transparent != null && Arrays.equals(samples, at, at + bands, transparent, 0, bands);
        int alpha = hasAlpha ? pixel[colours] : keyed ? 0 : 255;
        int argb = alpha;
        for (int channel = 0; channel < 3; channel++) {
          int value = colours == 4 ? light(pixel[channel], pixel[3]) : pixel[channel * next];
          argb = argb << 8 | (premultiplied ? unmultiply(value, alpha) : value);
        }
        row[x] = argb;
      }
      putRow(image, y, row);
    }
    return image;
  }

  private static Pixels blank(Raster size, PixelOrder order) {
    int rowBytes = Math.multiplyExact(size.getWidth(), order.bytes());
    byte[] data = new byte[Math.multiplyExact(rowBytes, size.getHeight())];
    return new Pixels(size.getHeight(), size.getWidth(), order, data);
  }

  private static void putRow(Pixels image, int y, int[] argb) {
    byte[] data = image.data();
    int size = image.order().bytes();
    int to = y * argb.length * size;
    for (int colour : argb) {
      data[to] = (byte) colour;
      if (size > 1) {
        data[to + 1] = (byte) (colour >> 8);
        data[to + 2] = (byte) (colour >> 16);
      }
      if (size > 3) {
        data[to + 3] = (byte) (colour >> 24);
      }
      to += size;
    }
  }

  /** Deep samples are rounded. Shallow ones, as in 5-6-5 bitmaps, round down as in Pillow. */
  private static int toEightBits(int sample, int bits) {
    if (bits == 8 || bits == 16) {
      return bits == 8 ? sample : (sample + 128) / 257;
    }
    long most = (1L << bits) - 1;
    return (int) ((255L * sample + (bits > 8 ? most / 2 : 0)) / most);
  }

  /** What an ink and the black over it let through. */
  private static int light(int ink, int black) {
    return ((255 - ink) * (255 - black) + 127) / 255;
  }

  private static int unmultiply(int value, int alpha) {
    return alpha == 0 ? 0 : Math.min(255, 255 * value / alpha);
  }
}
