package io.convoy.image.progressive;

import static io.convoy.image.progressive.UnusualFileException.expect;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** One table of a DHT segment. */
final class HuffmanTable {
  private static final int QUICK_BITS = 9;

  private final char[] quick = new char[1 << QUICK_BITS];
  // By length: the first code that is too high, and the index of code 0 among the symbols.
  private final int[] limits = new int[17];
  private final int[] offsets = new int[17];
  private final byte[] symbols = new byte[256];

  /** Reads the counts and the symbols. */
  HuffmanTable(ByteBuffer segment, int highestSymbol) {
    byte[] counts = new byte[16];
    segment.get(counts);
    for (int length = 1, code = 0, index = 0; length <= 16; length++, code <<= 1) {
      offsets[length] = index - code;
      limits[length] = code + (counts[length - 1] & 0xFF);
      expect(limits[length] < 1 << length);
      for (; code < limits[length]; code++, index++) {
        symbols[index] = segment.get();
        expect((symbols[index] & 0xFF) <= highestSymbol);
        if (length <= QUICK_BITS) {
          int spare = QUICK_BITS - length;
          char entry = (char) (length << 8 | (symbols[index] & 0xFF));
          Arrays.fill(quick, code << spare, (code + 1) << spare, entry);
        }
      }
    }
  }

  int decode(BitReader in) {
    int next = in.peek16();
    int entry = quick[next >> (16 - QUICK_BITS)];
    if (entry != 0) {
      in.skip(entry >> 8);
      return entry & 0xFF;
    }
    int length = QUICK_BITS + 1;
    while (next >> (16 - length) >= limits[length]) {
      expect(++length <= 16);
    }
    in.skip(length);
    return symbols[offsets[length] + (next >> (16 - length))] & 0xFF;
  }
}
