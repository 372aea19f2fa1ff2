package io.convoy.image;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.Adler32;

/**
 * A zlib stream of Huffman-coded bytes with no matches, which is what suits a filtered photo. It is
 * several times as fast as zlib's own mode for that.
 */
final class HuffmanStream extends OutputStream {
  private static final int BLOCK_BYTES = 1 << 17;
  private static final int END_OF_BLOCK = 256;
  private static final int SYMBOLS = 257;
  // Four codes and a partial byte then fit in a long.
  private static final int LONGEST_CODE = 14;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final OutputStream out;
  private final Adler32 sum = new Adler32();
  private final ByteBuffer block;
  private final byte[] coded;
  private int codedBytes;
  private long bits;
  private int bitCount;

  /** {@code expected} only spares a short stream large buffers. */
  HuffmanStream(OutputStream out, int expected) {
    this.out = out;
    block = ByteBuffer.allocate(Math.min(BLOCK_BYTES, expected));
    coded = new byte[2 * block.capacity() + 256];
    put(0x0178, 16);
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] data, int offset, int length) throws IOException {
    sum.update(data, offset, length);
    for (int done = 0; done < length; ) {
      if (!block.hasRemaining()) {
        codeBlock(/* last= */ false);
        drain();
      }
      int count = Math.min(block.remaining(), length - done);
      block.put(data, offset + done, count);
      done += count;
    }
  }

  @Override
  public void close() throws IOException {
    codeBlock(/* last= */ true);
    put(0, -bitCount & 7);
    put(Long.reverseBytes(sum.getValue()) >>> 32, 32);
    drain();
    out.close();
  }

  private void codeBlock(boolean last) {
    byte[] data = block.array();
    int size = block.position();
    int[] lengths = codeLengths(count(data, size));
    int[] codes = codes(lengths);

    // A dynamic block with one unused distance code, whose code lengths take four bits each.
    put(last ? 0b101 : 0b100, 3);
    put(0, 10);
    put(15, 4);
    for (int i = 0; i < 19; i++) {
      put(i < 3 ? 0 : 4, 3);
    }
    for (int length : lengths) {
      put(Integer.reverse(length) >>> 28, 4);
    }
    put(Integer.reverse(1) >>> 28, 4);

    putFours(data, size & ~3, codes, lengths);
    for (int at = size & ~3; at < size; at++) {
      put(codes[data[at] & 0xFF], lengths[data[at] & 0xFF]);
    }
    put(codes[END_OF_BLOCK], lengths[END_OF_BLOCK]);
    block.clear();
  }

  private void putFours(byte[] data, int size, int[] codes, int[] lengths) {
    for (int at = 0; at < size; at += 4) {
      int first = data[at] & 0xFF;
      int second = data[at + 1] & 0xFF;
      int third = data[at + 2] & 0xFF;
      int fourth = data[at + 3] & 0xFF;
      long front = codes[first] | codes[second] << lengths[first];
      long back = codes[third] | codes[fourth] << lengths[third];
      int frontLength = lengths[first] + lengths[second];
      put(front | back << frontLength, frontLength + lengths[third] + lengths[fourth]);
    }
  }

  /** From a sample, so every symbol is given a count. */
  private static int[] count(byte[] data, int size) {
    int[] counts = new int[SYMBOLS];
    Arrays.fill(counts, 1);
    // A step of 7 meets every channel.
    for (int at = 0; at < size; at += 7) {
      counts[data[at] & 0xFF] += 7;
    }
    return counts;
  }

  /** Huffman's, with the counts flattened until no code is too long. */
  private static int[] codeLengths(int[] counts) {
    long[] sorted = new long[SYMBOLS];
    Arrays.setAll(sorted, symbol -> (long) counts[symbol] << 32 | symbol);
    Arrays.sort(sorted);
    int[] weights = new int[2 * SYMBOLS - 1];
    int[] parents = new int[weights.length];
    int[] depths = new int[weights.length];
    int floor = 1;
    do {
      for (int leaf = 0; leaf < SYMBOLS; leaf++) {
        weights[leaf] = Math.max(floor, (int) (sorted[leaf] >> 32));
      }
      // Inner nodes arise in order of weight, so the lightest is at the head of one of two queues.
      for (int node = SYMBOLS, leaf = 0, inner = SYMBOLS; node < weights.length; node++) {
        weights[node] = 0;
        for (int side = 0; side < 2; side++) {
          boolean takesLeaf = leaf < SYMBOLS && (inner == node || weights[leaf] <= weights[inner]);
          int child = takesLeaf ? leaf++ : inner++;
          weights[node] += weights[child];
          parents[child] = node;
        }
      }
      for (int node = weights.length - 2; node >= 0; node--) {
        depths[node] = depths[parents[node]] + 1;
      }
      floor *= 4;
    } while (depths[0] > LONGEST_CODE);
    int[] lengths = new int[SYMBOLS];
    for (int leaf = 0; leaf < SYMBOLS; leaf++) {
      lengths[(int) sorted[leaf]] = depths[leaf];
    }
    return lengths;
  }

  /** Deflate's canonical codes, first bit lowest. */
  private static int[] codes(int[] lengths) {
    int[] codes = new int[SYMBOLS];
    for (int length = 1, next = 0; length <= LONGEST_CODE; length++, next <<= 1) {
      for (int symbol = 0; symbol < SYMBOLS; symbol++) {
        if (lengths[symbol] == length) {
          codes[symbol] = Integer.reverse(next++) >>> (32 - length);
        }
      }
    }
    return codes;
  }

  private void put(long value, int length) {
    bits |= value << bitCount;
    bitCount += length;
    LONGS.set(coded, codedBytes, bits);
    codedBytes += bitCount >> 3;
    bits >>>= bitCount & ~7;
    bitCount &= 7;
  }

  private void drain() throws IOException {
    out.write(coded, 0, codedBytes);
    codedBytes = 0;
  }
}
