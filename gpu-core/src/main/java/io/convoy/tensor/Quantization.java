package io.convoy.tensor;

import static io.convoy.tensor.Checks.requireInput;

import java.io.Serializable;

/** The meaning of a quantised tensor's bytes: {@code real = scale * (q - zeroPoint)}. */
public record Quantization(ElementType type, float scale, int zeroPoint) implements Serializable {
  public Quantization {
    requireInput(type.bytes() == 1, "Invalid dtype %s: expected uint8 or int8", type);
    requireInput(
        scale > 0 && Float.isFinite(scale),
        "Invalid scale %s: it must be positive and finite",
        scale);
    requireInput(
        zeroPoint >= type.min() && zeroPoint <= type.max(),
        "Invalid zero point %s: %s holds %s to %s",
        zeroPoint,
        type,
        type.min(),
        type.max());
  }

  /** The least value of {@code q - zeroPoint}, which is what the device holds. */
  public int lowest() {
    return type.min() - zeroPoint;
  }

  public int highest() {
    return type.max() - zeroPoint;
  }
}
