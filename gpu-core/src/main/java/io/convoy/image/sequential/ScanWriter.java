package io.convoy.image.sequential;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Huffman-codes blocks of coefficients as one scan, as in annex F of ITU-T T.81. */
public final class ScanWriter {
  private static final int END_OF_BLOCK = 0;
  private static final int SIXTEEN_ZEROS = 0xF0;
  private static final int MOST_BLOCK_BYTES = 300;
  private static final int MOST_SEGMENT_BYTES = 1200;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final List<HuffmanCodes> tables;
  private final int[][] codes;
  private final int[] previousDc = new int[4];
  private byte[] stream;
  private int length;
  private long bits;
  private int count;
  private int magnitudes;

  /** {@code tables} are DC and AC, and then another pair if later components have their own. */
  public ScanWriter(List<HuffmanCodes> tables, int expectedBytes) {
    this.tables = tables;
    codes = tables.stream().map(table -> table.bySymbol).toArray(int[][]::new);
    stream = new byte[expectedBytes + MOST_BLOCK_BYTES];
  }

  /**
   * Adds a block, whose coefficients are numbered in zigzag order.
   *
   * @param nonzero has a bit for each AC coefficient that is not zero
   */
  public void writeBlock(int component, IntUnaryOperator coefficients, long nonzero) {
    if (stream.length - length < MOST_BLOCK_BYTES) {
      stream = Arrays.copyOf(stream, length + length / 2 + MOST_BLOCK_BYTES);
    }
    int[] ac = codes[2 * pairOf(component) + 1];
    int dc = coefficients.applyAsInt(0);
    put(codes[2 * pairOf(component)], 0, dc - previousDc[component]);
    previousDc[component] = dc;
    int previous = 0;
    for (long left = nonzero; left != 0; left &= left - 1) {
      int k = Long.numberOfTrailingZeros(left);
      for (; k - previous > 16; previous += 16) {
        put(ac, SIXTEEN_ZEROS, 0);
      }
      put(ac, (k - previous - 1) << 4, coefficients.applyAsInt(k));
      previous = k;
    }
    if (previous < 63) {
      put(ac, END_OF_BLOCK, 0);
    }
  }

  /** The size in bits of the largest number so far. The tables must have codes for it. */
  public int largestSize() {
    return sizeOf(magnitudes);
  }

  /** The whole file, given its segments up to the frame's. */
  public byte[] finish(byte[] header, int... componentIds) {
    if (count > 0) {
      append(0xFF >> count, 8 - count);
    }
    int escapes = 0;
    for (int at = 0; at < length; at++) {
      escapes += stream[at] == -1 ? 1 : 0;
    }
    ByteBuffer segments = segments(componentIds);
    ByteBuffer file = ByteBuffer.allocate(header.length + segments.limit() + length + escapes + 2);
    byte[] bytes = file.put(header).put(segments).array();
    int to = file.position();
    for (int at = 0; at < length; at++) {
      bytes[to] = stream[at];
      to += stream[at] == -1 ? 2 : 1; // The zero that must follow 0xFF is there already.
    }
    return file.putShort(to, (short) 0xFFD9).array();
  }

  private ByteBuffer segments(int[] componentIds) {
    ByteBuffer out = ByteBuffer.allocate(MOST_SEGMENT_BYTES);
    for (int i = 0; i < tables.size(); i++) {
      tables.get(i).putSegment(out, (i % 2) << 4 | i / 2);
    }
    out.putShort((short) 0xFFDA).putShort((short) (6 + 2 * componentIds.length));
    out.put((byte) componentIds.length);
    for (int i = 0; i < componentIds.length; i++) {
      out.put((byte) componentIds[i]).put((byte) (0x11 * pairOf(i)));
    }
    return out.put(new byte[] {0, 63, 0}).flip();
  }

  private int pairOf(int component) {
    return Math.min(component, codes.length / 2 - 1);
  }

  /** The symbol's low four bits become the size of the value that follows it. */
  private void put(int[] table, int symbol, int value) {
    int size = sizeOf(Math.abs(value));
    magnitudes |= Math.abs(value);
    int code = table[symbol | size];
    append(
        (long) (code >> 8) << size | ((value + (value >> 31)) & ((1 << size) - 1)),
        (code & 0xFF) + size);
  }

  private void append(long value, int size) {
    bits = bits << size | value;
    count += size;
    LONGS.set(stream, length, bits << -count);
    length += count >> 3;
    count &= 7;
  }

  private static int sizeOf(int magnitude) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(magnitude);
  }
}
