package io.convoy.tuning;

import io.convoy.graph.Activation;
import io.convoy.graph.Conv2d;
import io.convoy.graph.Requantization;
import io.convoy.graph.Window;
import io.convoy.kernels.ActivationFunction;
import io.convoy.ops.ConvProblem;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.nio.FloatBuffer;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Judges a convolution's output by recomputing a sample of it directly, in float64. */
final class SpotCheck {
  private static final int SAMPLES = 1024;

  private final Conv2d conv;
  private final int[] indices = new int[SAMPLES];
  private final double[] expected = new double[SAMPLES];

  /** For one row in CHW order. A quantised row is given as {@code q - zeroPoint}. */
  SpotCheck(Conv2d conv, TensorType type, Tensor input) {
    this.conv = conv;
    ConvProblem problem = ConvProblem.of(conv, type.shape());
    Tensor weights = conv.centredWeights();
    int size = problem.outputPixels() * problem.channels().outputs();
    Random random = new Random(size);
    for (int i = 0; i < SAMPLES; i++) {
      // The two ends are where tiles overhang.
      indices[i] = i == 0 ? 0 : i == 1 ? size - 1 : random.nextInt(size);
      int filter = indices[i] / problem.outputPixels();
      Tensor bias = conv.bias();
      double sum =
          (bias == null ? 0 : bias.get(filter))
              + sum(problem, weights, input, filter, indices[i] % problem.outputPixels());
      expected[i] = finish(sum, filter, type.quantization());
    }
  }

  /** Whether the activation is one that this check can apply. */
  static boolean supports(Activation activation) {
    return activation.function() == ActivationFunction.CLIP;
  }

  boolean accepts(FloatBuffer output) {
    for (int i = 0; i < output.limit(); i++) {
      if (!Float.isFinite(output.get(i))) {
        return false;
      }
    }
    double error = 0;
    double norm = 0;
    double worst = 0;
    for (int i = 0; i < SAMPLES; i++) {
      double difference = output.get(indices[i]) - expected[i];
      error += difference * difference;
      norm += expected[i] * expected[i];
      worst = Math.max(worst, Math.abs(difference));
    }
    // Rounding twice, as ACL and TFLite do, can move an integer by up to 1.
    return conv.requantization() != null
        ? worst <= 1
        : Math.sqrt(error) <= conv.precision().tolerance() * Math.sqrt(norm);
  }

  private double finish(double sum, int filter, @Nullable Quantization input) {
    double activated = sum;
    Requantization requantization = conv.requantization();
    if (requantization != null && input != null) {
      activated *= input.scale() * requantization.weightScales().forChannel(filter);
    }
    activated = Math.max(conv.activation().a(), Math.min(conv.activation().b(), activated));
    if (requantization == null || input == null) {
      return activated;
    }
    Quantization output = requantization.output(input);
    return Math.max(output.lowest(), Math.min(output.highest(), activated / output.scale()));
  }

  private static double sum(
      ConvProblem problem, Tensor weights, Tensor input, int filter, int pixel) {
    Window.Placed y = problem.y();
    Window.Placed x = problem.x();
    boolean transposed = problem.window().transposed();
    int inputs = problem.channels().inputsPerGroup();
    int outputs = problem.channels().outputsPerGroup();
    FloatBuffer values = input.bytes().asFloatBuffer();
    FloatBuffer taps = weights.bytes().asFloatBuffer();
    double sum = 0;
    for (int ky = 0; ky < y.kernel(); ky++) {
      for (int kx = 0; kx < x.kernel(); kx++) {
        int row = source(y, pixel / x.output(), ky, transposed);
        int column = source(x, pixel % x.output(), kx, transposed);
        for (int i = 0; row >= 0 && column >= 0 && i < inputs; i++) {
          int channel = filter / outputs * inputs + i;
          int plane = transposed ? channel * outputs + filter % outputs : filter * inputs + i;
          sum +=
              (double) values.get((channel * y.input() + row) * x.input() + column)
                  * taps.get((plane * y.kernel() + ky) * x.kernel() + kx);
        }
      }
    }
    return sum;
  }

  /** Negative in the padding. */
  private static int source(Window.Placed axis, int position, int tap, boolean transposed) {
    int spread = position + axis.padBefore() - tap * axis.dilation();
    int source =
        transposed
            ? (spread % axis.stride() == 0 ? spread / axis.stride() : -1)
            : position * axis.stride() - axis.padBefore() + tap * axis.dilation();
    return source < axis.input() ? source : -1;
  }
}
