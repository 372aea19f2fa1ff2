package io.convoy.ops;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Requantisation as gemmlowp, TFLite and ONNX define it, in exact decimal arithmetic. */
final class IntegerReference {
  private IntegerReference() {}

  /** The output before its zero point is added. */
  static long requantize(
      String mode, int sum, float inputScale, float weightScale, float outputScale) {
    float single = inputScale * weightScale / outputScale;
    if (mode.equals("onnx")) {
      return (long) Math.rint((float) sum * single);
    }
    double fraction =
        mode.equals("acl")
            ? single
            : (double) inputScale * (double) weightScale / (double) outputScale;
    int shift = 0;
    for (; fraction < 0.5; shift++) {
      fraction *= 2;
    }
    for (; fraction >= 1; shift--) {
      fraction /= 2;
    }
    long multiplier = Math.round(fraction * 0x1p31);
    if (multiplier == 1L << 31) {
      multiplier /= 2;
      shift--;
    }
    long high =
        Math.floorDiv(sum * (1L << Math.max(0, -shift)) * multiplier + (1L << 30), 1L << 31);
    return BigDecimal.valueOf(high)
        .divide(BigDecimal.valueOf(1L << Math.max(0, shift)), 0, RoundingMode.HALF_UP)
        .longValueExact();
  }
}
