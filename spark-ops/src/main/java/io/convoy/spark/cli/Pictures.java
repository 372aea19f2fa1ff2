package io.convoy.spark.cli;

import io.convoy.image.PixelOrder;
import io.convoy.image.Pixels;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** Makes images that Java can draw and encode. */
final class Pictures {
  private Pictures() {}

  /** From RGB planes with values from 0 to 255. */
  static BufferedImage ofTensor(int[] shape, ArrayData values) {
    int pixels = shape[1] * shape[2];
    return paint(
        shape[1],
        shape[2],
        (pixel, channel) -> (int) (values.getFloat(channel * pixels + pixel) + 0.5f));
  }

  static BufferedImage ofPixels(Pixels image) {
    PixelOrder order = image.order();
    return paint(
        image.height(),
        image.width(),
        (pixel, channel) -> image.data()[pixel * order.bytes() + order.offsetOf(channel)]);
  }

  private static BufferedImage paint(
      int height, int width, java.util.function.IntBinaryOperator sample) {
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
    byte[] bgr = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
    for (int channel = 0; channel < 3; channel++) {
      for (int pixel = 0; pixel < height * width; pixel++) {
        bgr[3 * pixel + 2 - channel] = (byte) sample.applyAsInt(pixel, channel);
      }
    }
    return image;
  }
}
