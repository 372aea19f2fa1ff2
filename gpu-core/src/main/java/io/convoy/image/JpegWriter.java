package io.convoy.image;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.tensor.Checks.requireInput;

import io.convoy.image.sequential.HuffmanCodes;
import io.convoy.image.sequential.ScanWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.plugins.jpeg.JPEGHuffmanTable;

/**
 * Writes baseline JPEG files with the standard tables, and 4:2:0 for colour. It rounds and pads as
 * libjpeg does, so they decode to the same pixels as Pillow's and OpenCV's. The libjpeg that
 * Temurin bundles takes several times as long.
 */
final class JpegWriter {
  private static final int LONGEST_SIDE = 65_500;
  private static final int PROFILE_PART_BYTES = 65_519;
  private static final int MOST_HEADER_BYTES = 200;
  private static final List<HuffmanCodes> CODES =
      List.of(
          new HuffmanCodes(JPEGHuffmanTable.StdDCLuminance),
          new HuffmanCodes(JPEGHuffmanTable.StdACLuminance),
          new HuffmanCodes(JPEGHuffmanTable.StdDCChrominance),
          new HuffmanCodes(JPEGHuffmanTable.StdACChrominance));

  private JpegWriter() {}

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
    JpegUnits units = new JpegUnits(image, quality);
    List<byte[]> tables = units.divisors();
    int components = image.order() == PixelOrder.GREY ? 1 : 3;
    ScanWriter scan = new ScanWriter(CODES.subList(0, 2 * tables.size()), image.data().length / 6);
    units.writeTo(scan);
    return scan.finish(
        header(image, components, tables, profile), IntStream.rangeClosed(1, components).toArray());
  }

  private static byte[] header(Pixels image, int components, List<byte[]> tables, byte[] profile) {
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
    for (int table = 0; table < tables.size(); table++) {
      byte[] divisors = tables.get(table);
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

  private static boolean isOpaque(byte[] bgra) {
    int all = -1;
    for (int at = 3; at < bgra.length; at += 4) {
      all &= bgra[at];
    }
    return all == -1;
  }
}
