package io.convoy.ops;

import io.convoy.graph.Requantization;
import io.convoy.kernels.EpilogueKind;
import io.convoy.tensor.Format;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;

/** The factors that take a quantised convolution's int32 sums to its output's scale. */
record Multipliers(Requantization requantization, float inputScale) {
  EpilogueKind.Requantization kind() {
    return requantization.mode() == Requantization.Mode.ONNX
        ? EpilogueKind.Requantization.FLOAT
        : EpilogueKind.Requantization.FIXED_POINT;
  }

  /** For every {@code lanes} channels, their multipliers and then their right shifts. */
  ByteBuffer table(Format output, int lanes) {
    ByteBuffer table = ByteBuffer.allocate(8 * output.pitch()).order(ByteOrder.LITTLE_ENDIAN);
    IntBuffer words = table.asIntBuffer();
    for (int channel = 0; channel < output.channels(); channel++) {
      int slot = channel / lanes * 2 * lanes + channel % lanes;
      double factor = factor(channel);
      if (kind() == EpilogueKind.Requantization.FLOAT) {
        words.put(slot, Float.floatToRawIntBits((float) factor));
        continue;
      }
      // factor = fraction * 2^-shift, with the fraction in [0.5, 1) held in 31 bits.
      int shift = -(Math.getExponent(factor) + 1);
      long fraction = Math.round(Math.scalb(factor, shift + 31));
      if (fraction == 1L << 31) {
        fraction /= 2;
        shift--;
      }
      // Beyond these shifts every result is zero or saturated anyway.
      words.put(slot, (int) fraction).put(slot + lanes, Math.max(-31, Math.min(40, shift)));
    }
    return table;
  }

  private double factor(int channel) {
    float weightScale = (float) requantization.weightScales().forChannel(channel);
    double factor =
        requantization.mode() == Requantization.Mode.TFLITE
            ? (double) inputScale * weightScale / requantization.outputScale()
            : inputScale * weightScale / requantization.outputScale();
    return Math.min(factor, Float.MAX_VALUE);
  }
}
