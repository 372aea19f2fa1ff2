package io.convoy.graph;

import static io.convoy.tensor.Checks.require;

import io.convoy.tensor.Quantization;
import io.convoy.tensor.Tensor;
import java.io.Serializable;
import java.util.stream.DoubleStream;

/**
 * What a convolution of a quantised tensor needs beyond its weights. The output has the input's
 * element type.
 *
 * @param weightScales one for all filters, or one for each; likewise {@code weightZeroPoints}
 */
public record Requantization(
    Tensor weightScales, Tensor weightZeroPoints, float outputScale, int outputZeroPoint, Mode mode)
    implements Serializable {

  /** Whose arithmetic brings the int32 sum to the output's scale. They differ by at most 1. */
  public enum Mode {
    /** Fixed point, the multiplier derived in float32. */
    ACL,
    /** Fixed point, the multiplier derived in float64. */
    TFLITE,
    /** One float32 product, rounded half to even. */
    ONNX
  }

  public Requantization {
    DoubleStream.concat(weightScales.values(), DoubleStream.of(outputScale))
        .forEach(scale ->
            require(
                scale > 0 && Double.isFinite(scale),
                "Invalid scale %s: it must be positive and finite",
                (float) scale));
    require(
        outputZeroPoint >= -128 && outputZeroPoint <= 255,
        "Invalid output_zero_point %s: it must fit in uint8 or int8",
        outputZeroPoint);
  }

  public Quantization output(Quantization input) {
    return new Quantization(input.type(), outputScale, outputZeroPoint);
  }
}
