package io.convoy.testing;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/**
 * Convolution by its definition, in float64, sharing no code with the product. Arrays are CHW.
 *
 * @param pads top, left, bottom, right
 */
@SuppressWarnings("ArrayRecordComponent")
public record Reference(
    int inputs,
    int outputs,
    int groups,
    int[] kernel,
    int[] stride,
    int[] dilation,
    int[] pads,
    boolean transposed) {

  /** A square kernel with the same stride and padding along both axes. */
  public static Reference square(int inputs, int outputs, int kernel, int stride, int pad) {
    return new Reference(
        inputs,
        outputs,
        1,
        new int[] {kernel, kernel},
        new int[] {stride, stride},
        new int[] {1, 1},
        new int[] {pad, pad, pad, pad},
        false);
  }

  public Reference grouped(int count) {
    return new Reference(inputs, outputs, count, kernel, stride, dilation, pads, transposed);
  }

  public Reference transpose() {
    return new Reference(inputs, outputs, groups, kernel, stride, dilation, pads, true);
  }

  public int[] weightsShape() {
    return transposed
        ? new int[] {inputs, outputs / groups, kernel[0], kernel[1]}
        : new int[] {outputs, inputs / groups, kernel[0], kernel[1]};
  }

  public int weightCount() {
    return inputs / groups * outputs * kernel[0] * kernel[1];
  }

  public int outputSize(int axis, int size) {
    int span = dilation[axis] * (kernel[axis] - 1) + 1;
    int padding = pads[axis] + pads[axis + 2];
    return transposed
        ? (size - 1) * stride[axis] + span - padding
        : Math.floorDiv(size + padding - span, stride[axis]) + 1;
  }

  public Map<String, String> options() {
    return new TreeMap<>(
        Map.of(
            "groups",
            "" + groups,
            "stride",
            Arrays.toString(stride),
            "dilation",
            Arrays.toString(dilation),
            "padding",
            Arrays.toString(pads),
            "transposed",
            "" + transposed));
  }

  public double[] apply(double[] input, int height, int width, double[] weights, double[] bias) {
    int outHeight = outputSize(0, height);
    int outWidth = outputSize(1, width);
    double[] output = new double[outputs * outHeight * outWidth];
    int inputsEach = inputs / groups;
    int outputsEach = outputs / groups;
    for (int o = 0; o < outputs; o++) {
      Arrays.fill(output, o * outHeight * outWidth, (o + 1) * outHeight * outWidth, bias[o]);
      for (int i = 0; i < inputsEach; i++) {
        int c = o / outputsEach * inputsEach + i;
        int plane = transposed ? c * outputsEach + o % outputsEach : o * inputsEach + i;
        for (int tap = 0; tap < kernel[0] * kernel[1]; tap++) {
          double weight = weights[plane * kernel[0] * kernel[1] + tap];
          // The window slides over the output, or when transposed over the input.
          for (int y = 0; y < (transposed ? height : outHeight); y++) {
            int v = y * stride[0] - pads[0] + tap / kernel[1] * dilation[0];
            for (int x = 0; x < (transposed ? width : outWidth); x++) {
              int u = x * stride[1] - pads[1] + tap % kernel[1] * dilation[1];
              if (v < 0 || u < 0) {
                continue;
              }
              if (transposed && v < outHeight && u < outWidth) {
                output[(o * outHeight + v) * outWidth + u] +=
                    weight * input[(c * height + y) * width + x];
              } else if (!transposed && v < height && u < width) {
                output[(o * outHeight + y) * outWidth + x] +=
                    weight * input[(c * height + v) * width + u];
              }
            }
          }
        }
      }
    }
    return output;
  }

  @Override
  public String toString() {
    return Arrays.toString(weightsShape()) + " " + options();
  }
}
