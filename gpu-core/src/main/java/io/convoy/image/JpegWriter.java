package io.convoy.image;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.tensor.Checks.requireInput;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import javax.imageio.IIOImage;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Writes baseline JPEG files with the JDK's libjpeg: 4:2:0 for colour, as Pillow and OpenCV do. */
final class JpegWriter {
  private static final int LONGEST_SIDE = 65_500;
  private static final int PROFILE_PART_BYTES = 65_519;
  private static final int END_OF_JFIF = 20;

  private JpegWriter() {}

  static byte[] write(Pixels image, int quality, byte[] profile) {
    requireInput(
        Math.max(image.height(), image.width()) <= LONGEST_SIDE,
        "Cannot encode %s x %s pixels as JPEG: a side may be at most %s. Use the format png",
        image.width(),
        image.height(),
        LONGEST_SIDE);
    ByteArrayOutputStream file = new ByteArrayOutputStream(image.data().length / 8 + 1024);
    try (ImageOutputStream out = new MemoryCacheImageOutputStream(file)) {
      ImageWriter writer = JdkCodecs.JPEG_WRITER.createWriterInstance();
      try {
        ImageWriteParam param = writer.getDefaultWriteParam();
        param.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
        param.setCompressionQuality(quality / 100f);
        writer.setOutput(out);
        writer.write(
            null,
            new IIOImage(
                Rasters.imageOf(samples(image), image.height(), image.width()), null, null),
            param);
      } finally {
        writer.dispose();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return profile.length == 0 ? file.toByteArray() : withProfile(file.toByteArray(), profile);
  }

  /** Grey or RGB. */
  private static byte[] samples(Pixels image) {
    if (image.order().offsetOf(0) == 0) {
      return image.data();
    }
    requireInput(
        image.order() != PixelOrder.BGRA || isOpaque(image.data()),
        "Cannot encode the image as JPEG: it has transparency. Use the format png, or decode it with mode rgb");
    byte[] rgb = new byte[3 * image.height() * image.width()];
    for (int y = 0; y < image.height(); y++) {
      ImageEncoder.copyRow(image, y, 3, rgb, 3 * y * image.width());
    }
    return rgb;
  }

  private static boolean isOpaque(byte[] bgra) {
    int all = -1;
    for (int at = 3; at < bgra.length; at += 4) {
      all &= bgra[at];
    }
    return all == -1;
  }

  private static byte[] withProfile(byte[] file, byte[] profile) {
    byte[] prefix = JpegSegments.PROFILE_PREFIX.getBytes(StandardCharsets.US_ASCII);
    int parts = ceilDiv(profile.length, PROFILE_PART_BYTES);
    ByteBuffer joined =
        ByteBuffer.allocate(file.length + profile.length + parts * (6 + prefix.length));
    joined.put(file, 0, END_OF_JFIF);
    for (int part = 0; part < parts; part++) {
      int start = part * PROFILE_PART_BYTES;
      int length = Math.min(PROFILE_PART_BYTES, profile.length - start);
      joined
          .putShort((short) (0xFF00 | JpegSegments.APP2_PROFILE))
          .putShort((short) (4 + prefix.length + length))
          .put(prefix)
          .put((byte) (part + 1))
          .put((byte) parts)
          .put(profile, start, length);
    }
    return joined.put(file, END_OF_JFIF, file.length - END_OF_JFIF).array();
  }
}
