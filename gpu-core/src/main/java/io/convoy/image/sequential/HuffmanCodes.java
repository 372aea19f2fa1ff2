package io.convoy.image.sequential;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import javax.imageio.plugins.jpeg.JPEGHuffmanTable;

/** A Huffman table, made ready for writing. */
public final class HuffmanCodes {
  /** Each symbol's code, above a byte that holds the code's length. */
  final int[] bySymbol = new int[256];

  private final short[] counts;
  private final short[] symbols;

  public HuffmanCodes(JPEGHuffmanTable table) {
    counts = Arrays.copyOf(table.getLengths(), 16);
    symbols = table.getValues();
    for (int size = 1, code = 0, next = 0; size <= counts.length; size++, code *= 2) {
      for (int i = 0; i < counts[size - 1]; i++) {
        bySymbol[symbols[next++]] = code++ << 8 | size;
      }
    }
  }

  void putSegment(ByteBuffer out, int classAndNumber) {
    out.putShort((short) 0xFFC4).putShort((short) (3 + counts.length + symbols.length));
    out.put((byte) classAndNumber);
    for (short[] part : List.of(counts, symbols)) {
      for (short value : part) {
        out.put((byte) value);
      }
    }
  }
}
