package io.convoy.tensor;

import java.util.Locale;

/** The type of a host tensor's elements. */
public enum ElementType {
  FLOAT32(4, Integer.MIN_VALUE, Integer.MAX_VALUE),
  INT32(4, Integer.MIN_VALUE, Integer.MAX_VALUE),
  UINT8(1, 0, 255),
  INT8(1, -128, 127);

  private final int bytes;
  private final int min;
  private final int max;

  ElementType(int bytes, int min, int max) {
    this.bytes = bytes;
    this.min = min;
    this.max = max;
  }

  public int bytes() {
    return bytes;
  }

  /** The least value of an integer type. */
  public int min() {
    return min;
  }

  public int max() {
    return max;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
