package io.convoy.image.progressive;

import static io.convoy.image.progressive.UnusualFileException.expect;

/** The coded bits between two markers. */
final class BitReader {
  private final byte[] file;
  private int at;
  // The next bit is the highest. Zeros stand in for what lies beyond the marker.
  private long bits;
  private int count;
  private int invented;

  BitReader(byte[] file, int start) {
    this.file = file;
    at = start;
  }

  int peek16() {
    if (count < 32) {
      fill();
    }
    return (int) (bits >>> 48);
  }

  void skip(int length) {
    bits <<= length;
    count -= length;
  }

  /** From 0 to 16 bits. */
  int read(int length) {
    int value = peek16() >> (16 - length);
    skip(length);
    return value;
  }

  /** A number of the given size category. */
  int readSigned(int size) {
    int value = read(size);
    return value + (((2 * value - (1 << size)) >> 31) & (1 - (1 << size)));
  }

  /** The position of the next marker, which must follow the bits that were read. */
  int finish() {
    fill();
    expect(count >= invented && count - invented < 8);
    return at;
  }

  private void fill() {
    for (; count <= 56; count += 8) {
      long next = file[at] & 0xFF;
      if (next != 0xFF || file[at + 1] == 0) {
        bits |= next << (56 - count);
        at += next == 0xFF ? 2 : 1;
      } else {
        invented += 8;
        expect(invented <= 128);
      }
    }
  }
}
