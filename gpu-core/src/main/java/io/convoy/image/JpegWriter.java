package io.convoy.image;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.kernels.Ints.roundUp;
import static io.convoy.tensor.Checks.requireInput;

import io.convoy.image.sequential.BlockTransform;
import io.convoy.image.sequential.HuffmanCodes;
import io.convoy.image.sequential.ScanWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.plugins.jpeg.JPEGHuffmanTable;
import javax.imageio.plugins.jpeg.JPEGQTable;

/**
 * Writes baseline JPEG files with the standard tables, and 4:2:0 for colour. It rounds and pads as
 * libjpeg does, so they decode to the same pixels as Pillow's and OpenCV's. The libjpeg that
 * Temurin bundles takes several times as long.
 */
final class JpegWriter {
  private static final int LONGEST_SIDE = 65_500;
  private static final int PROFILE_PART_BYTES = 65_519;
  private static final int MOST_HEADER_BYTES = 200;
  // 128 and just under a half, with 16 bits of fraction.
  private static final int CHROMA_OFFSET = (128 << 16) + 32_767;
  private static final List<HuffmanCodes> CODES =
      List.of(
          new HuffmanCodes(JPEGHuffmanTable.StdDCLuminance),
          new HuffmanCodes(JPEGHuffmanTable.StdACLuminance),
          new HuffmanCodes(JPEGHuffmanTable.StdDCChrominance),
          new HuffmanCodes(JPEGHuffmanTable.StdACChrominance));

  private final Pixels image;
  private final int components;
  private final int unit;
  private final int pitch;
  private final BlockTransform luma;
  private final BlockTransform chroma;
  // One line of units at a time.
  private final int[] lumaPlane;
  private final int[] bluePlane;
  private final int[] redPlane;

  private JpegWriter(Pixels image, int quality) {
    this.image = image;
    components = image.order() == PixelOrder.GREY ? 1 : 3;
    unit = components == 1 ? 8 : 16;
    pitch = roundUp(image.width(), unit);
    luma = new BlockTransform(JPEGQTable.K1Luminance, quality);
    chroma = new BlockTransform(JPEGQTable.K2Chrominance, quality);
    lumaPlane = new int[unit * pitch];
    bluePlane = new int[lumaPlane.length / 4];
    redPlane = new int[lumaPlane.length / 4];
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
    ScanWriter scan =
        new ScanWriter(CODES.subList(0, 2 * transforms().size()), image.data().length / 6);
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
      if (top + y < image.height()) {
        convertTwoLines(lineAt(top + y), lineAt(top + y + 1), y);
      } else {
        repeatLine(lumaPlane, y, pitch);
        repeatLine(lumaPlane, y + 1, pitch);
        repeatLine(bluePlane, y / 2, pitch / 2);
        repeatLine(redPlane, y / 2, pitch / 2);
      }
    }
    for (int x = 0; x < pitch; x += unit) {
      for (int block = 0; block < 4; block++) {
        luma.write(lumaPlane, x + 8 * (block / 2 * pitch + block % 2), pitch, scan, 0);
      }
      chroma.write(bluePlane, x / 2, pitch / 2, scan, 1);
      chroma.write(redPlane, x / 2, pitch / 2, scan, 2);
    }
  }

  private static void repeatLine(int[] plane, int y, int width) {
    System.arraycopy(plane, (y - 1) * width, plane, y * width, width);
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
      int bias = 1 + (x >> 1 & 1); // Halves round down and up in turn.
      bluePlane[(y * pitch + 2 * x) / 4] = (((int) sums + bias) >> 2) - 128;
      redPlane[(y * pitch + 2 * x) / 4] = (((int) (sums >> 32) + bias) >> 2) - 128;
    }
  }

  /** Stores a pixel's luma. Returns its Cr in the upper half and its Cb in the lower. */
  private long convert(int from, int to) {
    int red = sample(from + image.order().offsetOf(0));
    int green = sample(from + 1);
    int blue = sample(from + image.order().offsetOf(2));
    lumaPlane[to] = ((19_595 * red + 38_470 * green + 7471 * blue + 32_768) >> 16) - 128;
    long chromas =
        red * pair(32_768, -11_059)
            + green * pair(-27_439, -21_709)
            + blue * pair(-5329, 32_768)
            + pair(CHROMA_OFFSET, CHROMA_OFFSET);
    return chromas >> 16 & pair(0xFF, 0xFF);
  }

  private static long pair(long upper, long lower) {
    return (upper << 32) + lower;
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
        ByteBuffer.allocate(MOST_HEADER_BYTES + profile.length + parts * (6 + prefix.length));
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
    for (int table = 0; table < transforms().size(); table++) {
      byte[] divisors = transforms().get(table).divisors();
      out.putShort((short) 0xFFDB).putShort((short) (3 + divisors.length));
      out.put((byte) table).put(divisors);
    }
    out.putShort((short) 0xFFC0).putShort((short) (8 + 3 * components)).put((byte) 8);
    out.putShort((short) image.height()).putShort((short) image.width()).put((byte) components);
    // Each component's number, blocks in a unit, and table.
    out.put(
        components == 1
            ? new byte[] {1, 0x11, 0}
            : new byte[] {1, 0x22, 0, 2, 0x11, 1, 3, 0x11, 1});
    return Arrays.copyOf(out.array(), out.position());
  }

  private List<BlockTransform> transforms() {
    return components == 1 ? List.of(luma) : List.of(luma, chroma);
  }

  private static boolean isOpaque(byte[] bgra) {
    int all = -1;
    for (int at = 3; at < bgra.length; at += 4) {
      all &= bgra[at];
    }
    return all == -1;
  }
}
