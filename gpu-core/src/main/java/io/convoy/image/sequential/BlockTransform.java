package io.convoy.image.sequential;

import java.util.Comparator;
import java.util.stream.IntStream;
import javax.imageio.plugins.jpeg.JPEGQTable;

/**
 * Turns 8 × 8 samples into quantised coefficients. Its weights and rounding are those of libjpeg's
 * accurate integer DCT, so that the coefficients are the same.
 */
public final class BlockTransform {
  // Diagonal by diagonal, downwards on the odd ones.
  private static final int[] FROM_ZIGZAG =
      IntStream.range(0, 64)
          .boxed()
          .sorted(
              Comparator.<Integer>comparingInt(at -> at / 8 + at % 8)
                  .thenComparingInt(at -> (at / 8 + at % 8) % 2 == 1 ? at : -at))
          .mapToInt(Integer::intValue)
          .toArray();

  private static final int WEIGHT_BITS = 13;
  private static final int HALFWAY_BITS = 2;
  private static final int GAIN = 8;

  private final byte[] divisors = new byte[64];
  private final long[] reciprocals = new long[64];
  private final int[] halfway = new int[64];
  private final int[] frequencies = new int[64];
  private final short[] coefficients = new short[64];

  /** Scales the table as libjpeg does for a quality from 1 to 100. */
  public BlockTransform(JPEGQTable table, int quality) {
    int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
    int[] standard = table.getTable();
    for (int k = 0; k < 64; k++) {
      int divisor = Math.max(1, Math.min(255, (standard[FROM_ZIGZAG[k]] * percent + 50) / 100));
      divisors[k] = (byte) divisor;
      // A little too large, so that halves round away from zero.
      reciprocals[k] = (1L << 32) / (GAIN * divisor) + 1;
    }
  }

  /** The quantisation table, as a file holds it. */
  public byte[] divisors() {
    return divisors.clone();
  }

  /** Writes the block that starts at {@code at}, of samples that are centred on zero. */
  public void write(int[] plane, int at, int pitch, ScanWriter scan, int component) {
    for (int y = 0; y < 8; y++) {
      transform(plane, at + y * pitch, halfway, y, WEIGHT_BITS - HALFWAY_BITS);
    }
    for (int x = 0; x < 8; x++) {
      transform(halfway, 8 * x, frequencies, x, WEIGHT_BITS + HALFWAY_BITS);
    }
    long nonzero = 0;
    for (int k = 0; k < 64; k++) {
      long value = (frequencies[FROM_ZIGZAG[k]] * reciprocals[k] + (1L << 31)) >> 32;
      coefficients[k] = (short) value;
      nonzero = nonzero >>> 1 | (-(long) (char) value & Long.MIN_VALUE);
    }
    scan.writeBlock(component, coefficients, 0, nonzero & ~1L);
  }

  /** From a line of eight values to a column. */
  private static void transform(int[] from, int at, int[] to, int column, int shift) {
    int sum0 = from[at] + from[at + 7];
    int gap0 = from[at] - from[at + 7];
    int sum1 = from[at + 1] + from[at + 6];
    int gap1 = from[at + 1] - from[at + 6];
    int sum2 = from[at + 2] + from[at + 5];
    int gap2 = from[at + 2] - from[at + 5];
    int sum3 = from[at + 3] + from[at + 4];
    int gap3 = from[at + 3] - from[at + 4];
    int half = 1 << (shift - 1);

    to[column] = (8192 * ((sum0 + sum3) + (sum1 + sum2)) + half) >> shift;
    to[column + 16] = (10_703 * (sum0 - sum3) + 4433 * (sum1 - sum2) + half) >> shift;
    to[column + 32] = (8192 * ((sum0 + sum3) - (sum1 + sum2)) + half) >> shift;
    to[column + 48] = (4433 * (sum0 - sum3) - 10_704 * (sum1 - sum2) + half) >> shift;

    to[column + 8] = (11_363 * gap0 + 9633 * gap1 + 6437 * gap2 + 2260 * gap3 + half) >> shift;
    to[column + 24] = (9633 * gap0 - 2259 * gap1 - 11_362 * gap2 - 6436 * gap3 + half) >> shift;
    to[column + 40] = (6437 * gap0 - 11_362 * gap1 + 2261 * gap2 + 9633 * gap3 + half) >> shift;
    to[column + 56] = (2260 * gap0 - 6436 * gap1 + 9633 * gap2 - 11_363 * gap3 + half) >> shift;
  }
}
