package io.convoy.kernels;

/** Rounding for sizes, which are never negative. */
public final class Ints {
  private Ints() {}

  public static int ceilDiv(int value, int divisor) {
    return (int) ceilDiv((long) value, divisor);
  }

  public static long ceilDiv(long value, int divisor) {
    return (value + divisor - 1) / divisor;
  }

  public static int roundUp(int value, int multiple) {
    return Math.toIntExact(roundUp((long) value, multiple));
  }

  public static long roundUp(long value, int multiple) {
    return ceilDiv(value, multiple) * multiple;
  }
}
