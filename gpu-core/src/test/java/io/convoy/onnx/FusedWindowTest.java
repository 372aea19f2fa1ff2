package io.convoy.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.engine.Batch;
import io.convoy.graph.Precision;
import io.convoy.graph.RowFormat;
import io.convoy.kernels.Target;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import io.convoy.testing.OnnxBuilder;
import io.convoy.testing.OnnxRuntime;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A depthwise layer or a pool that runs in one launch with the convolution before it. */
@Execution(ExecutionMode.CONCURRENT)
class FusedWindowTest {
  private final OnnxBuilder onnx = new OnnxBuilder();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "3, 3, 2, 32, 1, 1, 75, 60, Relu", // A stem, whose pixels are paired.
    "16, 1, 1, 96, 2, 1, 113, 57, Relu",
    "16, 1, 1, 96, 2, 0, 30, 32, Relu",
    "24, 1, 1, 144, 1, 1, 29, 15, HardSwish", // An odd depth, and a last slice that is not full.
    "5, 3, 1, 21, 1, 2, 14, 31, Sigmoid" // Padding lanes, which the activation would fill.
  })
  void aDepthwiseLayer(
      int inputs,
      int kernel,
      int step,
      int channels,
      int stride,
      int pad,
      int height,
      int width,
      String activation)
      throws Exception {
    String x = onnx.input("x", 1, inputs, height, width);
    String wide = onnx.node(activation, convolve(x, inputs, channels, kernel, step));
    Map<String, Object> window =
        Map.of(
            "group", channels, "strides", List.of(stride, stride), "pads", List.of(pad, pad, 1, 1));
    String y =
        onnx.norm(onnx.node("Conv", window, wide, onnx.floats(-1, 1, channels, 1, 3, 3)), channels);
    check(wide, onnx.node(activation, y), target -> target.isCpu() || target.hasTensorCores());
  }

  /** Tall enough for several bands. */
  @Test
  void aDilatedDepthwiseLayer() throws Exception {
    String wide = convolve(onnx.input("x", 1, 8, 90, 120), 8, 24, 1, 1);
    Map<String, Object> window =
        Map.of("group", 24, "dilations", List.of(3, 2), "pads", List.of(6, 4, 5, 3));
    check(wide, onnx.node("Conv", window, wide, onnx.floats(-1, 1, 24, 1, 5, 5)), Target::isCpu);
  }

  @ParameterizedTest
  @CsvSource({
    "3, 7, 2, 64, 1, 0, 224, 224", // ResNet
    "3, 7, 2, 64, 0, 1, 64, 100", // GoogLeNet
    "3, 3, 2, 96, 0, 0, 51, 38",
    "8, 3, 1, 21, 1, 1, 17, 40"
  })
  void aMaxPool(
      int inputs, int kernel, int step, int channels, int pad, int ceil, int height, int width)
      throws Exception {
    // With no activation, a padding of zeros would win some windows.
    String wide =
        convolve(onnx.input("x", 1, inputs, height, width), inputs, channels, kernel, step);
    check(wide, onnx.convNorm(pool(wide, 3, pad, ceil), channels, 8, 1, 1), Target::hasTensorCores);
  }

  @Test
  void anotherPoolRunsOnItsOwn() throws Exception {
    String wide = convolve(onnx.input("x", 1, 8, 24, 24), 8, 32, 1, 1);
    check(wide, onnx.convNorm(pool(wide, 2, 0, 0), 32, 8, 1, 1), target -> false);
  }

  private String convolve(String x, int inputs, int outputs, int kernel, int stride) {
    int pad = kernel / 2;
    double bound = Math.sqrt(3.0 / inputs) / kernel;
    Map<String, Object> window =
        Map.of("strides", List.of(stride, stride), "pads", List.of(pad, pad, pad, pad));
    String weights = onnx.floats(-bound, bound, outputs, inputs, kernel, kernel);
    return onnx.norm(onnx.node("Conv", window, x, weights), outputs);
  }

  private String pool(String x, int side, int pad, int ceil) {
    return onnx.node(
        "MaxPool",
        Map.of(
            "kernel_shape", List.of(side, side),
            "strides", List.of(2, 2),
            "pads", List.of(pad, pad, pad, pad),
            "ceil_mode", ceil),
        x);
  }

  /** As a second output, the tensor between the two keeps them apart, and costs an export. */
  private void check(String between, String result, Predicate<Target> fuses) throws Exception {
    Path joined = onnx.write(folder.resolve("joined.onnx"), result);
    Path apart = onnx.write(folder.resolve("apart.onnx"), result, between);
    try (OnnxRuntime reference = new OnnxRuntime(joined)) {
      Random random = new Random(1);
      Tensor input = Tensor.generate(reference.rowShape(0), i -> random.nextGaussian());
      List<RowFormat> format = List.of(new RowFormat.OfTensor(new TensorType(input.shape(), null)));
      for (Target target :
          Devices.targets().stream().filter(t -> t.isCpu() || t.hasTensorCores()).toList()) {
        try (Batch one = Runs.batch(Runs.graph(Runs.read(joined), Precision.FP16), target);
            Batch two = Runs.batch(Runs.graph(Runs.read(apart), Precision.FP16), target)) {
          double[] actual = Runs.run(one, List.of(input)).get(0).values().toArray();

          assertThat(Numbers.error(actual, reference.run(input).get(0)))
              .as("%s", target)
              .isLessThan(5e-3);
          assertThat(actual)
              .as("%s", target)
              .isEqualTo(Runs.run(two, List.of(input)).get(0).values().toArray());
          assertThat(two.summarize(format).steps().size() - one.summarize(format).steps().size())
              .as("steps saved on %s", target)
              .isEqualTo(fuses.test(target) ? 2 : 1);
        }
      }
    }
  }
}
