package io.convoy.image.progressive;

import static io.convoy.image.progressive.UnusualFileException.expect;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Writes a frame's coefficients as one scan. It is decoded at once, so each symbol is its own code.
 */
final class SequentialWriter {
  private static final int SIXTEEN_ZEROS = 0xF0;
  private static final int MOST_BLOCK_BYTES = 400;

  private final int[] previousDc = new int[4];
  private byte[] file;
  private int length;
  private long bits;
  private int count;

  private SequentialWriter(byte[] start, int length) {
    this.file = start;
    this.length = length;
  }

  /** The whole file, given its segments up to the frame's. It may have spare bytes at the end. */
  static byte[] write(byte[] header, Frame frame, int expectedBytes) {
    List<Component> components = frame.components;
    ByteBuffer start = ByteBuffer.allocate(header.length + 1024 + expectedBytes).put(header);
    for (int kind = 0; kind < 2; kind++) {
      int symbols = kind == 0 ? 16 : 255;
      start.putShort((short) 0xFFC4).putShort((short) (19 + symbols)).put((byte) (kind << 4));
      start.putLong(symbols).putLong(0);
      for (int symbol = 0; symbol < symbols; symbol++) {
        start.put((byte) symbol);
      }
    }
    start.putShort((short) 0xFFDA).putShort((short) (6 + 2 * components.size()));
    start.put((byte) components.size());
    components.forEach(component -> start.put((byte) component.id).put((byte) 0));
    start.put(new byte[] {0, 63, 0});

    SequentialWriter writer = new SequentialWriter(start.array(), start.position());
    frame.visit(components, 0, frame.units(components), writer::writeBlock);
    writer.put(0x7F, 7);
    return ByteBuffer.wrap(writer.file).putShort(writer.length, (short) 0xFFD9).array();
  }

  private void writeBlock(int index, Component component, int block) {
    if (file.length - length < MOST_BLOCK_BYTES) {
      file = Arrays.copyOf(file, length + length / 2 + MOST_BLOCK_BYTES);
    }
    short[] coefficients = component.coefficients;
    putNumber(0, coefficients[64 * block] - previousDc[index]);
    previousDc[index] = coefficients[64 * block];
    int previous = 0;
    for (long left = component.nonzero[block]; left != 0; left &= left - 1) {
      int k = Long.numberOfTrailingZeros(left);
      for (; k - previous > 16; previous += 16) {
        put(SIXTEEN_ZEROS, 8);
      }
      putNumber(k - previous - 1, coefficients[64 * block + k]);
      previous = k;
    }
    if (previous < 63) {
      put(0, 8);
    }
  }

  private void putNumber(int zerosBefore, int value) {
    int size = 32 - Integer.numberOfLeadingZeros(Math.abs(value));
    expect(size <= 14);
    put(
        (zerosBefore << 4 | size) << size | ((value + (value >> 31)) & ((1 << size) - 1)),
        8 + size);
  }

  private void put(int value, int size) {
    bits = bits << size | value;
    for (count += size; count >= 8; count -= 8) {
      byte next = (byte) (bits >> (count - 8));
      file[length] = next;
      length += next == -1 ? 2 : 1; // The zero that must follow 0xFF is there already.
    }
  }
}
