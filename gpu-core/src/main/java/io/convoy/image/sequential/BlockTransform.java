package io.convoy.image.sequential;

import java.util.Comparator;
import java.util.stream.IntStream;
import javax.imageio.plugins.jpeg.JPEGQTable;

/** Turns 8 × 8 samples into quantised coefficients, by the DCT of Arai, Agui and Nakajima. */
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

  // The DCT leaves each frequency too large by this, along each axis.
  private static final double[] GAINS =
      IntStream.range(0, 8)
          .mapToDouble(k -> k == 0 ? Math.sqrt(8) : 4 * StrictMath.cos(k * Math.PI / 16))
          .toArray();

  // Adding this rounds to a whole number, and leaves it in the low bits.
  private static final float ROUNDER = 0x1.8p23f;

  private final byte[] divisors = new byte[64];
  private final float[] factors = new float[64];
  private final float[] halfway = new float[64];
  private final float[] frequencies = new float[64];
  private final short[] coefficients = new short[64];

  /** Scales the table as libjpeg does for a quality from 1 to 100. */
  public BlockTransform(JPEGQTable table, int quality) {
    int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
    int[] standard = table.getTable();
    for (int k = 0; k < 64; k++) {
      int at = FROM_ZIGZAG[k];
      int divisor = Math.max(1, Math.min(255, (standard[at] * percent + 50) / 100));
      divisors[k] = (byte) divisor;
      factors[k] = (float) (1 / (divisor * GAINS[at / 8] * GAINS[at % 8]));
    }
  }

  /** The quantisation table, as a file holds it. */
  public byte[] divisors() {
    return divisors.clone();
  }

  /** Writes the block that starts at {@code at}, of samples that are centred on zero. */
  public void write(float[] plane, int at, int pitch, ScanWriter scan, int component) {
    for (int x = 0; x < 8; x++) {
      transform(plane, at + x, pitch, halfway, 8 * x);
    }
    for (int y = 0; y < 8; y++) {
      transform(halfway, y, 8, frequencies, 8 * y);
    }
    long nonzero = 0;
    for (int k = 0; k < 64; k++) {
      int value = Float.floatToRawIntBits(frequencies[FROM_ZIGZAG[k]] * factors[k] + ROUNDER);
      coefficients[k] = (short) value;
      nonzero = nonzero >>> 1 | (-(long) (char) value & Long.MIN_VALUE);
    }
    scan.writeBlock(component, coefficients, 0, nonzero & ~1L);
  }

  /** From a column of eight values to a line. */
  private static void transform(float[] from, int at, int step, float[] to, int start) {
    float sum0 = from[at] + from[at + 7 * step];
    float gap0 = from[at] - from[at + 7 * step];
    float sum1 = from[at + step] + from[at + 6 * step];
    float gap1 = from[at + step] - from[at + 6 * step];
    float sum2 = from[at + 2 * step] + from[at + 5 * step];
    float gap2 = from[at + 2 * step] - from[at + 5 * step];
    float sum3 = from[at + 3 * step] + from[at + 4 * step];
    float gap3 = from[at + 3 * step] - from[at + 4 * step];

    float outer = sum0 - sum3;
    float turned = (outer + (sum1 - sum2)) * 0.70710677f;
    to[start] = (sum0 + sum3) + (sum1 + sum2);
    to[start + 4] = (sum0 + sum3) - (sum1 + sum2);
    to[start + 2] = outer + turned;
    to[start + 6] = outer - turned;

    float middle = (gap1 + gap2) * 0.70710677f;
    float low = (gap0 + gap1) * 0.9238795f + (gap2 + gap3) * 0.38268343f;
    float high = (gap2 + gap3) * 0.9238795f - (gap0 + gap1) * 0.38268343f;
    to[start + 1] = (gap0 + middle) + low;
    to[start + 7] = (gap0 + middle) - low;
    to[start + 5] = (gap0 - middle) + high;
    to[start + 3] = (gap0 - middle) - high;
  }
}
