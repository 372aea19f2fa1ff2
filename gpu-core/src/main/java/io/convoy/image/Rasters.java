package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.util.Arrays;

/** Takes the stored samples out of Java's images, with no colour management. */
final class Rasters {
  private static final int ADOBE_YCCK = 2;

  private Rasters() {}

  static Pixels of(BufferedImage image) {
    Raster raster = image.getRaster();
    int type = image.getType();
    if (type == BufferedImage.TYPE_3BYTE_BGR || type == BufferedImage.TYPE_BYTE_GRAY) {
      byte[] data = ((DataBufferByte) raster.getDataBuffer()).getData();
      return new Pixels(
          image.getHeight(),
          image.getWidth(),
          type == BufferedImage.TYPE_3BYTE_BGR ? PixelOrder.BGR : PixelOrder.GREY,
          data);
    }
    ColorModel model = image.getColorModel();
    if (model instanceof IndexColorModel palette) {
      return convert(raster, (samples, at) -> palette.getRGB(samples[at]));
    }
    image.coerceData(/* isAlphaPremultiplied= */ false);
    int bits = model.getComponentSize(0);
    int colours = model.getNumColorComponents();
    requireInput(
        bits <= 16 && raster.getTransferType() != DataBuffer.TYPE_SHORT,
        "Cannot read the image as RGB: its samples are signed, floats or wider than 16 bits");
    int[] most = Arrays.stream(model.getComponentSize()).map(size -> (1 << size) - 1).toArray();
    if (model.getColorSpace().getType() == ColorSpace.TYPE_CMYK) {
      return convert(
          raster,
          (s, at) ->
              underKey(
                  255 - scale(s[at], most[0]),
                  255 - scale(s[at + 1], most[1]),
                  255 - scale(s[at + 2], most[2]),
                  255 - scale(s[at + 3], most[3])));
    }
    requireInput(
        (colours == 1 || colours == 3) && raster.getNumBands() == model.getNumComponents(),
        "Cannot read the image as RGB: it has %s bands",
        raster.getNumBands());
    int next = colours == 1 ? 0 : 1;
    return convert(
        raster,
        (s, at) ->
            pack(
                scale(s[at], most[0]),
                scale(s[at + next], most[next]),
                scale(s[at + 2 * next], most[2 * next])));
  }

  /** A four-channel JPEG, whose inks are stored inverted. */
  static Pixels ofCmykJpeg(Raster raster, int adobeTransform) {
    if (adobeTransform != ADOBE_YCCK) {
      return convert(raster, (s, at) -> underKey(s[at], s[at + 1], s[at + 2], s[at + 3]));
    }
    return convert(
        raster,
        (s, at) -> {
          double blue = s[at + 1] - 128;
          double red = s[at + 2] - 128;
          return underKey(
              255 - clamp(s[at] + 1.402 * red),
              255 - clamp(s[at] - 0.34414 * blue - 0.71414 * red),
              255 - clamp(s[at] + 1.772 * blue),
              s[at + 3]);
        });
  }

  private interface Colouring {
    /** Packed RGB for the pixel whose samples start at {@code at}. */
    int rgb(int[] samples, int at);
  }

  private static Pixels convert(Raster raster, Colouring colouring) {
    int width = raster.getWidth();
    byte[] data = new byte[Math.multiplyExact(3 * width, raster.getHeight())];
    int[] samples = new int[width * raster.getNumBands()];
    int to = 0;
    for (int y = 0; y < raster.getHeight(); y++) {
      raster.getPixels(0, y, width, 1, samples);
      for (int at = 0; at < samples.length; at += raster.getNumBands()) {
        int rgb = colouring.rgb(samples, at);
        data[to++] = (byte) (rgb >> 16);
        data[to++] = (byte) (rgb >> 8);
        data[to++] = (byte) rgb;
      }
    }
    return new Pixels(raster.getHeight(), width, PixelOrder.RGB, data);
  }

  /** Each argument is the light that an ink lets through. */
  private static int underKey(int red, int green, int blue, int key) {
    return pack((red * key + 127) / 255, (green * key + 127) / 255, (blue * key + 127) / 255);
  }

  private static int scale(int sample, int most) {
    return most == 255 ? sample : (sample * 255 + most / 2) / most;
  }

  private static int clamp(double value) {
    return (int) Math.max(0, Math.min(255, Math.round(value)));
  }

  private static int pack(int red, int green, int blue) {
    return red << 16 | green << 8 | blue;
  }
}
