package io.convoy.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Conv2d;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import io.convoy.testing.Reference;
import io.convoy.tuning.Candidates;
import io.convoy.tuning.Chooser;
import io.convoy.tuning.LayerSpec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The life of an operator, and what its epilogue does. */
class ConvolutionTest {
  private static final Reference LAYER = Reference.square(6, 20, 3, 1, 1);
  private static final TensorType INPUT = TensorType.floats(6, 9, 7);

  private final Random random = new Random(5);

  /** On a CPU, whole tiles of such layers take a shortcut through a line of the image. */
  @Test
  void longLinesOfFewChannelsAgreeAtEveryStride() {
    for (int stride = 1; stride <= 3; stride++) {
      for (int kernel : List.of(1, 3)) {
        Reference layer = Reference.square(3, 3, kernel, stride, kernel / 2);
        for (Reference form : List.of(layer, layer.transpose())) {
          new ConvCase(form, 2, 4, 83, stride)
              .checkFloats(List.of(Devices.context().target()), ConvCase.EACH_ALGORITHM);
        }
      }
    }
  }

  /** Lines that a CPU's strips fill, overhang or lie wholly in the padding of. */
  @ParameterizedTest
  @CsvSource({"5, 1, 2, 7, 16", "7, 1, 3, 2, 3", "5, 2, 2, 9, 29", "2, 3, 9, 4, 11"})
  void depthwisePatchesOfAnyShapeAgreeAtTheEdges(
      int kernel, int stride, int pad, int height, int width) {
    Reference layer = Reference.square(21, 21, kernel, stride, pad).grouped(21);
    ConvCase.Selection patches =
        (problem, target) ->
            Stream.of("patch:1x7x8x1", "patch:3x2x8x16")
                .map(tile -> Choice.of(Algorithm.DEPTHWISE, Tile.parse(tile)))
                .toList();
    new ConvCase(layer, 2, height, width, kernel).checkFloats(Devices.targets(), patches);
  }

  @ParameterizedTest
  @CsvSource({"5, 1, 2, 2", "3, 2, 3, 1", "3, 1, 4, 8"})
  void dilatedDepthwiseLayersAgree(int kernel, int stride, int down, int across) {
    Reference layer =
        new Reference(
            21,
            21,
            21,
            new int[] {kernel, kernel},
            new int[] {stride, stride},
            new int[] {down, across},
            new int[] {4, 3, 2, 5},
            false);
    new ConvCase(layer, 2, 11, 23, kernel).checkFloats(Devices.targets(), ConvCase.EACH_ALGORITHM);
  }

  @Test
  void aSigmoidKeepsItsDigitsFarFromZero() {
    double[] input =
        DoubleStream.concat(
                IntStream.rangeClosed(-640, 640).mapToDouble(i -> i / 8.0),
                DoubleStream.of(-200, 200, -1e30, 1e30))
            .toArray();
    TensorType type = TensorType.floats(1, 1, input.length);
    Conv2d conv =
        Layers.conv2d(
            Numbers.tensor(new double[] {1}, 1, 1, 1, 1),
            Options.of(Map.of("activation", "sigmoid")));
    double[] actual =
        Harness.run(
            Devices.context().target(), conv, type, input, choice(conv, type, Algorithm.DEPTHWISE));
    for (int i = 0; i < input.length; i++) {
      double expected = 1 / (1 + Math.exp(-input[i]));
      assertThat(actual[i])
          .as("at %s", input[i])
          .isCloseTo(expected, within(2e-6 * expected + 1e-38));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"INDIRECT", "GEMM", "WINOGRAD"})
  void aConfiguredOperatorRunsAgainAndTakesNewWeights(Algorithm algorithm) {
    try (Queue queue = Devices.context().newQueue()) {
      Conv2d first =
          Layers.conv2d(
              Numbers.tensor(new double[LAYER.weightCount()], LAYER.weightsShape()),
              Options.of(LAYER.options()));
      try (Convolution convolution =
          Convolution.configure(queue, first, INPUT, choice(first, INPUT, algorithm))) {
        assertThat(convolution.workspaceBytes(4) > 0).isEqualTo(algorithm != Algorithm.INDIRECT);
        for (int run = 0; run < 3; run++) {
          double[] weights = Numbers.gaussian(random, LAYER.weightCount());
          double[] input = Numbers.gaussian(random, 6 * 9 * 7);
          Conv2d conv =
              Layers.conv2d(
                  Numbers.tensor(weights, LAYER.weightsShape()), Options.of(LAYER.options()));
          assertThat(
                  Numbers.error(
                      Harness.run(queue, convolution, conv, INPUT, input),
                      LAYER.apply(input, 9, 7, weights, new double[20])))
              .isLessThan(1e-5);
        }
        Conv2d other =
            Layers.conv2d(Numbers.tensor(new double[54], 1, 6, 3, 3), Options.of(Map.of()));
        assertThatThrownBy(() -> convolution.prepare(queue, other))
            .hasMessageContaining("Cannot bind conv2d[1, 6, 3, 3]");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"1e20, 1e-9", "1e-20, 1e9", "1e6, 1e6", "1e-8, 1e-8"})
  void fp32KeepsItsRangeWhereItIsComputedFromHalves(double inputScale, double weightScale) {
    double[] weights =
        Arrays.stream(Numbers.gaussian(random, LAYER.weightCount()))
            .map(value -> (float) (value * weightScale))
            .toArray();
    double[] input =
        Arrays.stream(Numbers.gaussian(random, 6 * 9 * 7))
            .map(value -> (float) (value * inputScale))
            .toArray();
    Conv2d conv =
        Layers.conv2d(Numbers.tensor(weights, LAYER.weightsShape()), Options.of(LAYER.options()));
    double[] actual =
        Harness.run(
            Devices.context().target(),
            conv,
            INPUT,
            input,
            choice(conv, INPUT, Algorithm.INDIRECT));
    assertThat(Numbers.error(actual, LAYER.apply(input, 9, 7, weights, new double[20])))
        .isLessThan(1e-6);
  }

  /** A tile of a product spans rows, and the halo kernel holds their pixels side by side. */
  @Test
  void aRowIsUnaffectedByTheMagnitudeOfItsNeighbours() {
    Reference layer = Reference.square(32, 72, 3, 1, 1);
    TensorType type = TensorType.floats(32, 3, 5);
    double[] weights = Numbers.gaussian(random, layer.weightCount());
    double[] row = Numbers.gaussian(random, 32 * 3 * 5);
    double[] scales = {0x1p80, 0x1p-80, Double.POSITIVE_INFINITY, 1, Double.NaN};
    double[] input =
        Arrays.stream(scales).flatMap(scale -> Arrays.stream(row).map(x -> x * scale)).toArray();
    double[] expected = layer.apply(row, 3, 5, weights, new double[72]);
    Conv2d conv =
        Layers.conv2d(Numbers.tensor(weights, layer.weightsShape()), Options.of(layer.options()));
    Target target = Devices.context().target();
    for (Choice choice : Candidates.of(ConvProblem.of(conv, type.shape()), target)) {
      double[] actual = Harness.run(target, conv, type, input, choice);
      for (int i : List.of(0, 1, 3)) {
        double[] unscaled =
            Arrays.stream(actual, i * expected.length, (i + 1) * expected.length)
                .map(y -> y / scales[i])
                .toArray();
        assertThat(Numbers.error(unscaled, expected)).as("row %d, %s", i, choice).isLessThan(1e-5);
      }
    }
  }

  @Test
  void aPointwiseGemmNeedsNoColumnBuffer() {
    Conv2d conv = Layers.conv2d(Numbers.tensor(new double[120], 20, 6, 1, 1), Options.of(Map.of()));
    try (Queue queue = Devices.context().newQueue();
        Convolution convolution =
            Convolution.configure(queue, conv, INPUT, choice(conv, INPUT, Algorithm.GEMM))) {
      assertThat(convolution.workspaceBytes(64)).isZero();
    }
  }

  @Test
  void workLargerThanTheWorkspaceIsDoneInChunks() {
    List<Target> own = List.of(Devices.context().target());
    new ConvCase(Reference.square(24, 20, 3, 1, 1), 3, 90, 101, 1)
        .checkFloats(own, ConvCase.EACH_ALGORITHM);
    new ConvCase(Reference.square(8, 24, 4, 2, 1).transpose(), 3, 50, 50, 1)
        .checkFloats(own, ConvCase.EACH_ALGORITHM);
  }

  @Test
  void aFewChannelsAreFilteredInPlanes() {
    ConvCase.Selection planes =
        (problem, target) ->
            problem.isPlanar() ? ConvCase.EACH_ALGORITHM.of(problem, target) : List.of();
    new ConvCase(Reference.square(3, 3, 3, 1, 1).grouped(3), 3, 11, 40, 1)
        .checkFloats(Devices.targets(), planes);
    new ConvCase(Reference.square(1, 1, 2, 1, 0), 3, 9, 37, 1)
        .checkFloats(Devices.targets(), planes);
    assertThat(
            LayerSpec.parse("input=3x11x40 weights=3x1x3x3 groups=3 padding=1")
                .problem()
                .isPlanar())
        .isTrue();
  }

  @TestFactory
  Stream<DynamicTest> everyActivation() {
    Map<String, DoubleUnaryOperator> functions = new LinkedHashMap<>();
    functions.put("identity", x -> x);
    functions.put("linear:2,-1", x -> 2 * x - 1);
    functions.put("relu", x -> Math.max(0, x));
    functions.put("bounded_relu:1.5", x -> Math.min(1.5, Math.max(0, x)));
    functions.put("lu_bounded_relu:2,-0.5", x -> Math.min(2, Math.max(-0.5, x)));
    functions.put("leaky_relu:0.25", x -> x < 0 ? x / 4 : x);
    functions.put("elu:0.5", x -> x < 0 ? Math.expm1(x) / 2 : x);
    functions.put("soft_relu", x -> Math.log1p(Math.exp(x)));
    functions.put("logistic", x -> 1 / (1 + Math.exp(-x)));
    functions.put("tanh:2,0.5", x -> 2 * Math.tanh(x / 2));
    functions.put("abs", Math::abs);
    functions.put("square", x -> x * x);
    functions.put("sqrt", Math::sqrt);
    functions.put("hard_swish", x -> x * Math.min(6, Math.max(0, x + 3)) / 6);
    functions.put("gelu", x -> x * normalBelow(x));
    functions.put("swish:1.5", x -> x / (1 + Math.exp(-1.5 * x)));
    return functions.entrySet().stream()
        .map(entry ->
            DynamicTest.dynamicTest(
                entry.getKey(),
                () -> {
                  checkActivation(entry.getKey(), entry.getValue(), "fp32", 0);
                  checkActivation(entry.getKey(), entry.getValue(), "fp16", 0x1p-11);
                }));
  }

  @ParameterizedTest
  @CsvSource({
    "5, 0.25, 2, 1",
    "-2, 0.25, -1, 0",
    "-3, 0.5, -1, -2",
    "3, 2.5, 8, 8",
    "100000, 3, 127, 127",
    "77, 1e-30, 0, 0"
  })
  void requantisationRoundsAsEachModeDefines(int sum, String multiplier, int fixedPoint, int onnx) {
    TensorType type = new TensorType(Shape.of(1, 1, 1), new Quantization(ElementType.INT8, 1, 0));
    Map.of("acl", fixedPoint, "tflite", fixedPoint, "onnx", onnx)
        .forEach((mode, expected) -> {
          Options options =
              Options.of(
                  Map.of(
                      "bias",
                      "" + sum,
                      "weight_scale",
                      multiplier,
                      "output_scale",
                      "1",
                      "requantize",
                      mode));
          Conv2d conv = Layers.conv2d(Tensor.ofInts(Shape.of(1, 1, 1, 1), 0), options);
          assertThat(
                  Harness.run(
                      Devices.context().target(),
                      conv,
                      type,
                      new double[1],
                      choice(conv, type, Algorithm.DEPTHWISE)))
              .as(mode)
              .containsExactly(expected);
        });
  }

  @Test
  void integerSumsStayExactAtTheExtremes() {
    // 4608 products of 255 x 255 overflow fp32's integers many times over; the bias cancels them.
    int depth = 512 * 9;
    TensorType type =
        new TensorType(Shape.of(512, 3, 3), new Quantization(ElementType.UINT8, 1, 0));
    Options options =
        Options.of(
            Map.of(
                "bias",
                "" + (41 - depth * 255 * 255),
                "weight_scale",
                "1",
                "output_scale",
                "1",
                "requantize",
                "acl"));
    Conv2d conv = Layers.conv2d(Tensor.generate(Shape.of(1, 512, 3, 3), i -> 255), options);
    for (Target target : Devices.targets()) {
      for (Choice choice : ConvCase.EACH_ALGORITHM.of(ConvProblem.of(conv, type.shape()), target)) {
        assertThat(
                Harness.run(
                    target,
                    conv,
                    type,
                    DoubleStream.generate(() -> 255).limit(depth).toArray(),
                    choice))
            .as("%s", choice)
            .containsExactly(41);
      }
    }
  }

  @Test
  void weightsReshapeServesGroupsSetsAndTheBiasRow() {
    Tensor counting = Tensor.generate(Shape.of(4, 1, 1, 2), i -> i);
    assertThat(reshaped(counting, null, 1)).containsExactly(0, 2, 4, 6, 1, 3, 5, 7);
    assertThat(reshaped(counting, Tensor.of(Shape.of(4), 10, 11, 12, 13), 2))
        .containsExactly(0, 2, 1, 3, 10, 11, 4, 6, 5, 7, 12, 13);
    Tensor sets = Tensor.generate(Shape.of(2, 2, 3, 1, 1), i -> i);
    assertThat(reshaped(sets, Tensor.of(Shape.of(2, 2), 20, 21, 22, 23), 1))
        .containsExactly(0, 3, 1, 4, 2, 5, 20, 21, 6, 9, 7, 10, 8, 11, 22, 23);
    assertThatThrownBy(() -> WeightsReshape.outputShape(sets.shape(), null, 2))
        .hasMessageContaining("be 1 for rank 5");
  }

  private static double[] reshaped(Tensor weights, Tensor bias, int groups) {
    Shape shape =
        WeightsReshape.outputShape(weights.shape(), bias == null ? null : bias.shape(), groups);
    ByteBuffer bytes = ByteBuffer.allocate(4 * (int) shape.size());
    try (Queue queue = Devices.context().newQueue();
        DeviceBuffer matrix = WeightsReshape.run(queue, weights, bias, groups)) {
      queue.read(matrix.start(), bytes);
    }
    return Tensor.ofBytes(ElementType.FLOAT32, shape, bytes).values().toArray();
  }

  /**
   * Multiplies by 1, with values that every arithmetic holds exactly, so only the function can err,
   * and the relative {@code rounding} of its stored result.
   */
  private static void checkActivation(
      String name, DoubleUnaryOperator function, String precision, double rounding) {
    double[] input =
        DoubleStream.concat(
                IntStream.range(-40, 40).mapToDouble(i -> i / 8.0),
                DoubleStream.of(-200, 200, Double.NaN))
            .toArray();
    TensorType type = TensorType.floats(1, 1, input.length);
    Conv2d conv =
        Layers.conv2d(
            Tensor.generate(Shape.of(21, 1, 1, 1), i -> 1),
            Options.of(Map.of("activation", name, "precision", precision)));
    double[] actual =
        Harness.run(
            Devices.context().target(), conv, type, input, choice(conv, type, Algorithm.GEMM));
    for (int i = 0; i < actual.length; i++) {
      double expected = function.applyAsDouble(input[i % input.length]);
      double error = 2e-6 * Math.max(1, Math.abs(expected)) + rounding * Math.abs(expected);
      assertThat(actual[i])
          .as("%s(%s) in %s", name, input[i % input.length], precision)
          .isCloseTo(expected, within(Double.isNaN(expected) ? 0 : error));
    }
  }

  /** The normal distribution function, by the midpoint rule. */
  private static double normalBelow(double x) {
    double step = Math.max(-10, Math.min(10, x)) / 20000;
    return 0.5
        + IntStream.range(0, 20000)
                .mapToDouble(i -> Math.exp(-Math.pow((i + 0.5) * step, 2) / 2))
                .sum()
            * step
            / Math.sqrt(2 * Math.PI);
  }

  private static Choice choice(Conv2d conv, TensorType input, Algorithm algorithm) {
    return new Chooser(Devices.context(), List.of())
        .choose(ConvProblem.of(conv, input.shape()), algorithm)
        .choice();
  }
}
