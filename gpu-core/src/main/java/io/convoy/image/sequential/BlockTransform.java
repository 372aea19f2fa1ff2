package io.convoy.image.sequential;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import javax.imageio.plugins.jpeg.JPEGQTable;

/**
 * Turns blocks of 8 × 8 samples into quantised coefficients. Its weights and rounding are those of
 * libjpeg's accurate integer DCT, so that the coefficients are the same.
 *
 * <p>Each of a block's 64 places has an array of its own, indexed by block. The JIT compiler
 * vectorises only short loops in which all arrays share one index.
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

  // Even frequencies weigh the sums of samples that mirror each other, and odd ones their gaps.
  private static final int[][] WEIGHTS = {
    {8192, 8192, 8192, 8192},
    {11_363, 9633, 6437, 2260},
    {10_703, 4433, -4433, -10_703},
    {9633, -2259, -11_362, -6436},
    {8192, -8192, -8192, 8192},
    {6437, -11_362, 2261, 9633},
    {4433, -10_704, 10_704, -4433},
    {2260, -6436, 9633, -11_363}
  };
  private static final int WEIGHT_BITS = 13;
  private static final int HALFWAY_BITS = 2;
  private static final int GAIN_BITS = 3;
  // Enough to divide every coefficient exactly.
  private static final int RECIPROCAL_BITS = 20;

  private final byte[] divisors = new byte[64];
  private final int[][] places;
  private final int[][] zigzag = new int[64][];
  private final int[][] sums;
  private final int[][] gaps;
  private final int[][] nonzeroHalves;

  /** Scales the table as libjpeg does for a quality from 1 to 100. */
  public BlockTransform(JPEGQTable table, int quality, int blocks) {
    int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
    int[] standard = table.getTable();
    for (int k = 0; k < 64; k++) {
      divisors[k] =
          (byte) Math.max(1, Math.min(255, (standard[FROM_ZIGZAG[k]] * percent + 50) / 100));
    }
    places = arrays(64, blocks);
    Arrays.setAll(zigzag, k -> places[FROM_ZIGZAG[k]]);
    sums = arrays(4, blocks);
    gaps = arrays(4, blocks);
    nonzeroHalves = arrays(2, blocks);
  }

  /** The quantisation table, as a file holds it. */
  public byte[] divisors() {
    return divisors.clone();
  }

  /** Where the caller puts this sample of each block, centred on zero. */
  public int[] samplesAt(int y, int x) {
    return places[8 * y + x];
  }

  /** Replaces the samples with coefficients. */
  public void transform() {
    for (int y = 0; y < 8; y++) {
      transformAlong(8 * y, 1, WEIGHT_BITS - HALFWAY_BITS);
    }
    for (int x = 0; x < 8; x++) {
      transformAlong(x, 8, WEIGHT_BITS + HALFWAY_BITS);
    }
    for (int[] half : nonzeroHalves) {
      Arrays.fill(half, 0);
    }
    for (int k = 0; k < 64; k++) {
      quantize(zigzag[k], Byte.toUnsignedInt(divisors[k]), nonzeroHalves[k / 32], k % 32);
    }
  }

  /** Writes a transformed block. */
  public void write(int block, ScanWriter scan, int component) {
    long nonzero =
        (long) nonzeroHalves[1][block] << 32 | Integer.toUnsignedLong(nonzeroHalves[0][block]);
    scan.writeBlock(component, k -> zigzag[k][block], nonzero & ~1L);
  }

  private void transformAlong(int first, int step, int shift) {
    for (int i = 0; i < 4; i++) {
      fold(places[first + i * step], places[first + (7 - i) * step], sums[i], gaps[i]);
    }
    for (int k = 0; k < 8; k++) {
      weigh(k % 2 == 0 ? sums : gaps, WEIGHTS[k], shift, places[first + k * step]);
    }
  }

  private static void fold(int[] near, int[] far, int[] sum, int[] gap) {
    for (int i = 0; i < sum.length; i++) {
      int a = near[i];
      int b = far[i];
      sum[i] = a + b;
      gap[i] = a - b;
    }
  }

  private static void weigh(int[][] terms, int[] weights, int shift, int[] to) {
    int[] a = terms[0];
    int[] b = terms[1];
    int[] c = terms[2];
    int[] d = terms[3];
    int ofA = weights[0];
    int ofB = weights[1];
    int ofC = weights[2];
    int ofD = weights[3];
    int half = 1 << (shift - 1);
    for (int i = 0; i < to.length; i++) {
      to[i] = (ofA * a[i] + ofB * b[i] + ofC * c[i] + ofD * d[i] + half) >> shift;
    }
  }

  /** Halves round away from zero. */
  private static void quantize(int[] values, int divisor, int[] nonzero, int bit) {
    int half = divisor << (GAIN_BITS - 1);
    int reciprocal = (1 << RECIPROCAL_BITS) / divisor + 1;
    for (int i = 0; i < values.length; i++) {
      int sign = values[i] >> 31;
      int size = (((Math.abs(values[i]) + half) >> GAIN_BITS) * reciprocal) >> RECIPROCAL_BITS;
      values[i] = (size ^ sign) - sign;
      nonzero[i] |= -size >>> 31 << bit;
    }
  }

  // Faster than new int[count][length], which calls into the JVM.
  private static int[][] arrays(int count, int length) {
    int[][] arrays = new int[count][];
    Arrays.setAll(arrays, unused -> new int[length]);
    return arrays;
  }
}
