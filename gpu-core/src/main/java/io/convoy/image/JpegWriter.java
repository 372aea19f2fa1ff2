package io.convoy.image;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.kernels.Ints.roundUp;
import static io.convoy.tensor.Checks.requireInput;

import io.convoy.image.sequential.BlockTransform;
import io.convoy.image.sequential.ScanWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.plugins.jpeg.JPEGHuffmanTable;
import javax.imageio.plugins.jpeg.JPEGQTable;

/**
 * Writes baseline JPEG files with the standard tables, and 4:2:0 for colour, as Pillow and OpenCV
 * do. The writer that Temurin bundles takes several times as long.
 */
final class JpegWriter {
  private static final int LONGEST_SIDE = 65_500;
  private static final int PROFILE_PART_BYTES = 65_519;
  private static final List<JPEGHuffmanTable> CODES =
      List.of(
          JPEGHuffmanTable.StdDCLuminance,
          JPEGHuffmanTable.StdACLuminance,
          JPEGHuffmanTable.StdDCChrominance,
          JPEGHuffmanTable.StdACChrominance);

  private final Pixels image;
  private final int components;
  private final int unit;
  private final int pitch;
  private final BlockTransform luma;
  private final BlockTransform chroma;
  // One line of units at a time.
  private final float[] lumaPlane;
  private final float[] bluePlane;
  private final float[] redPlane;

  private JpegWriter(Pixels image, int quality) {
    this.image = image;
    components = image.order() == PixelOrder.GREY ? 1 : 3;
    unit = components == 1 ? 8 : 16;
    pitch = roundUp(image.width(), unit);
    luma = new BlockTransform(JPEGQTable.K1Luminance, quality);
    chroma = new BlockTransform(JPEGQTable.K2Chrominance, quality);
    lumaPlane = new float[unit * pitch];
    bluePlane = new float[lumaPlane.length / 4];
    redPlane = new float[lumaPlane.length / 4];
  }

  static byte[] write(Pixels image, int quality, byte[] profile) {
    requireInput(
        Math.max(image.height(), image.width()) <= LONGEST_SIDE,
        "Cannot encode %s x %s pixels as JPEG: a side may be at most %s. Use the format png",
        image.width(),
        image.height(),
        LONGEST_SIDE);
    requireInput(
        image.order() != PixelOrder.BGRA || isOpaque(image.data()),
        "Cannot encode the image as JPEG: it has transparency. Use the format png, or decode it with mode rgb");
    return new JpegWriter(image, quality).file(profile);
  }

  private byte[] file(byte[] profile) {
    ScanWriter scan = new ScanWriter(CODES, image.data().length / 6);
    for (int top = 0; top < image.height(); top += unit) {
      if (components == 1) {
        writeGreyUnits(top, scan);
      } else {
        writeColourUnits(top, scan);
      }
    }
    return scan.finish(header(profile), IntStream.rangeClosed(1, components).toArray());
  }

  private void writeGreyUnits(int top, ScanWriter scan) {
    for (int y = 0; y < unit; y++) {
      int line = lineAt(top + y);
      for (int x = 0; x < pitch; x++) {
        lumaPlane[y * pitch + x] = sample(line + Math.min(x, image.width() - 1)) - 128;
      }
    }
    for (int x = 0; x < pitch; x += unit) {
      luma.write(lumaPlane, x, pitch, scan, 0);
    }
  }

  private void writeColourUnits(int top, ScanWriter scan) {
    for (int y = 0; y < unit; y += 2) {
      convertTwoLines(lineAt(top + y), lineAt(top + y + 1), y);
    }
    for (int x = 0; x < pitch; x += unit) {
      for (int block = 0; block < 4; block++) {
        luma.write(lumaPlane, x + 8 * (block / 2 * pitch + block % 2), pitch, scan, 0);
      }
      chroma.write(bluePlane, x / 2, pitch / 2, scan, 1);
      chroma.write(redPlane, x / 2, pitch / 2, scan, 2);
    }
  }

  /** Pixels beyond the edge repeat the last one. */
  private void convertTwoLines(int upper, int lower, int y) {
    int size = image.order().bytes();
    int last = (image.width() - 1) * size;
    for (int x = 0; x < pitch; x += 2) {
      int left = Math.min(x * size, last);
      int right = Math.min(left + size, last);
      int to = y * pitch + x;
      long sums =
          convert(upper + left, to)
              + convert(upper + right, to + 1)
              + convert(lower + left, to + pitch)
              + convert(lower + right, to + pitch + 1);
      bluePlane[(y * pitch + 2 * x) / 4] = (int) sums * (0.25f / 65536 / 1.772f);
      redPlane[(y * pitch + 2 * x) / 4] = (int) (sums >> 32) * (0.25f / 65536 / 1.402f);
    }
  }

  /**
   * Stores a pixel's luma. Returns red and blue less luma, as two numbers with 16 bits of fraction.
   */
  private long convert(int from, int to) {
    int red = sample(from + image.order().offsetOf(0));
    int blue = sample(from + image.order().offsetOf(2));
    int level = 19_595 * red + 38_470 * sample(from + 1) + 7471 * blue;
    lumaPlane[to] = (level - (128 << 16)) * 0x1p-16f;
    return ((long) ((red << 16) - level) << 32) + ((blue << 16) - level);
  }

  private int lineAt(int y) {
    return Math.min(y, image.height() - 1) * image.width() * image.order().bytes();
  }

  private int sample(int at) {
    return Byte.toUnsignedInt(image.data()[at]);
  }

  private byte[] header(byte[] profile) {
    byte[] prefix = JpegSegments.PROFILE_PREFIX.getBytes(StandardCharsets.US_ASCII);
    int parts = ceilDiv(profile.length, PROFILE_PART_BYTES);
    ByteBuffer out =
        ByteBuffer.allocate(
            JpegSegments.START_AND_JFIF.length
                + profile.length
                + parts * (6 + prefix.length)
                + 144
                + 3 * components);
    out.put(JpegSegments.START_AND_JFIF);
    for (int part = 0; part < parts; part++) {
      int start = part * PROFILE_PART_BYTES;
      int length = Math.min(PROFILE_PART_BYTES, profile.length - start);
      out.putShort((short) (0xFF00 | JpegSegments.APP2_PROFILE))
          .putShort((short) (4 + prefix.length + length))
          .put(prefix)
          .put((byte) (part + 1))
          .put((byte) parts)
          .put(profile, start, length);
    }
    out.putShort((short) 0xFFDB).putShort((short) 132);
    out.put((byte) 0).put(luma.divisors()).put((byte) 1).put(chroma.divisors());
    out.putShort((short) 0xFFC0).putShort((short) (8 + 3 * components)).put((byte) 8);
    out.putShort((short) image.height()).putShort((short) image.width()).put((byte) components);
    // Each component's number, blocks in a unit, and table.
    out.put(
        components == 1
            ? new byte[] {1, 0x11, 0}
            : new byte[] {1, 0x22, 0, 2, 0x11, 1, 3, 0x11, 1});
    return out.array();
  }

  private static boolean isOpaque(byte[] bgra) {
    int all = -1;
    for (int at = 3; at < bgra.length; at += 4) {
      all &= bgra[at];
    }
    return all == -1;
  }
}
