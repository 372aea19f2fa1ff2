package io.convoy.image;

import java.nio.IntBuffer;

/** Pillow's resampling filters, as the fixed-point tables that {@code resize.cl} reads. */
public enum Interpolation {
  BILINEAR(1),
  BICUBIC(2),
  NEAREST(0);

  private static final int ONE = 1 << 22;

  private final int support;

  Interpolation(int support) {
    this.support = support;
  }

  /** Words in one filter: its first position, its length, and room for its weights. */
  int filterWords(int source, int resized) {
    return 3 + 2 * (int) Math.ceil(support * Math.max(1, (double) source / resized));
  }

  /** Writes the filters for {@code count} positions of the resized axis, from {@code first} on. */
  void writeFilters(int source, int resized, int first, int count, IntBuffer to) {
    double scale = (double) source / resized;
    int[] filter = new int[filterWords(source, resized)];
    // Pillow finds nearest pixels by repeated addition, whose rounding decides ties.
    double nearest = scale / 2;
    for (int position = Math.min(0, first); position < first + count; position++) {
      filter[1] = 0;
      if (position >= 0 && position < resized && this == NEAREST) {
        filter[0] = Math.min(source - 1, (int) nearest);
        filter[1] = 1;
        filter[2] = ONE;
        nearest += scale;
      } else if (position >= Math.max(0, first) && position < resized) {
        weigh(source, scale, position, filter);
      }
      if (position >= first) {
        to.put(filter);
      }
    }
  }

  /** When shrinking, the filter widens to cover every source pixel. */
  private void weigh(int source, double scale, int position, int[] filter) {
    double stretch = Math.max(1, scale);
    double centre = (position + 0.5) * scale;
    int start = Math.max(0, (int) (centre - support * stretch + 0.5));
    double[] weights =
        new double[Math.min(source, (int) (centre + support * stretch + 0.5)) - start];
    double total = 0;
    for (int i = 0; i < weights.length; i++) {
      double distance = Math.abs((i + start - centre + 0.5) * (1 / stretch));
      weights[i] = this == BILINEAR ? Math.max(0, 1 - distance) : cubic(distance, -0.5);
      total += weights[i];
    }
    filter[0] = start;
    filter[1] = weights.length;
    for (int i = 0; i < weights.length; i++) {
      filter[2 + i] = (int) (weights[i] / total * ONE + Math.copySign(0.5, weights[i]));
    }
  }

  /** Keys' cubic kernel at a distance that is not negative. */
  public static double cubic(double x, double a) {
    return x < 1
        ? ((a + 2) * x - (a + 3)) * x * x + 1
        : x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
  }
}
