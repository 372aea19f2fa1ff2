package io.convoy.spark;

import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Random;
import javax.imageio.ImageIO;

/** Pictures and their files, made and read by ImageIO alone. */
final class Drawings {
  private Drawings() {}

  static BufferedImage noise(int height, int width, int type, long seed) {
    BufferedImage image = new BufferedImage(width, height, type);
    new Random(seed).nextBytes(((DataBufferByte) image.getRaster().getDataBuffer()).getData());
    return image;
  }

  static byte[] file(String format, long seed) {
    return file(noise(9, 12, BufferedImage.TYPE_3BYTE_BGR, seed), format);
  }

  static byte[] file(BufferedImage image, String format) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      ImageIO.write(image, format, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Row by row, red first. */
  static int[] samples(BufferedImage image) {
    return image.getRaster().getPixels(0, 0, image.getWidth(), image.getHeight(), (int[]) null);
  }

  static int[] samples(byte[] file) throws IOException {
    return samples(ImageIO.read(new ByteArrayInputStream(file)));
  }
}
