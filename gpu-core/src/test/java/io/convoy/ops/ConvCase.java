package io.convoy.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Conv2d;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import io.convoy.testing.Reference;
import io.convoy.tuning.Chooser;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** One convolution over a batch of random rows, to be checked against the reference. */
record ConvCase(Reference reference, int rows, int height, int width, long seed) {
  // The design's figures, written out so that the product cannot loosen them.
  private static final Map<String, Double> TOLERANCES =
      Map.of("fp32", 1e-5, "tf32", 2e-3, "fp16", 5e-3);

  /** Which of the candidates for a problem to run. */
  interface Selection {
    List<Choice> of(ConvProblem problem, Target target);
  }

  /** Each algorithm, each Winograd tile size and the CPU's way of skipping zeros, once. */
  static final Selection EACH_ALGORITHM =
      (problem, target) -> {
        Chooser chooser = new Chooser(Devices.context(target), List.of());
        Set<Choice> choices = new LinkedHashSet<>();
        Arrays.stream(Algorithm.values())
            .filter(problem::allows)
            .forEach(algorithm -> choices.add(chooser.choose(problem, algorithm).choice()));
        for (Choice choice : List.copyOf(choices)) {
          if (choice.algorithm() == Algorithm.WINOGRAD) {
            choices.add(new Choice(Algorithm.WINOGRAD, 2, choice.tile()));
          } else if (choice.tile() instanceof Tile.Patch patch) {
            choices.add(Choice.of(Algorithm.DEPTHWISE, new Tile.Patch(1, 1, patch.lanes(), 64)));
          }
        }
        Choice sparse = Choice.of(Algorithm.INDIRECT, new Tile.Sparse(96, 64));
        if (sparse.serves(problem, target)) {
          choices.add(sparse);
        }
        return List.copyOf(choices);
      };

  void checkFloats(List<Target> targets, Selection selection) {
    Random random = new Random(seed);
    double[] input = withZeros(Numbers.gaussian(random, rows * rowSize()), 0);
    double[] weights = Numbers.gaussian(random, reference.weightCount());
    double[] bias = Numbers.gaussian(random, reference.outputs());
    double[] expected = expected(input, weights, bias);
    TensorType type = TensorType.floats(reference.inputs(), height, width);
    for (Target target : targets) {
      for (String precision : List.of("fp32", "tf32", "fp16")) {
        // Elsewhere these precisions run the very kernels that fp32 does.
        if ((precision.equals("tf32") && !target.hasTensorCores())
            || (precision.equals("fp16") && target.isCpu())) {
          continue;
        }
        Conv2d conv = layer(weights, Map.of("precision", precision, "bias", Arrays.toString(bias)));
        ConvProblem problem = ConvProblem.of(conv, type.shape());
        Set<Choice> choices = new LinkedHashSet<>(selection.of(problem, target));
        choices.addAll(selection.of(problem.preferringPlanes(Algorithm.AUTO), target));
        for (Choice choice : choices) {
          assertThat(Numbers.error(Harness.run(target, conv, type, input, choice), expected))
              .as("%s in %s with %s on %s", this, precision, choice, target)
              .isLessThan(TOLERANCES.get(precision));
        }
      }
    }
  }

  void checkIntegers(List<Target> targets, Selection selection, String mode) {
    Random random = new Random(seed);
    ElementType element = random.nextBoolean() ? ElementType.UINT8 : ElementType.INT8;
    int distinct = random.nextBoolean() ? 1 : reference.outputs();
    double[] input = Numbers.integers(random, rows * rowSize(), element.min(), element.max());
    double[] weights =
        Numbers.integers(random, reference.weightCount(), element.min(), element.max());
    double[] bias = Numbers.integers(random, reference.outputs(), -20000, 20000);
    double[] weightZeros =
        Numbers.integers(random, distinct, element.min() + 100, element.max() - 100);
    double[] weightScales =
        random.doubles(distinct, 0.005, 0.02).map(scale -> (float) scale).toArray();
    int inputZero = element.min() + 100 + random.nextInt(56);
    int outputZero = element.min() + 100 + random.nextInt(56);
    input = withZeros(input, inputZero);
    float inputScale = 0.037f;
    float outputScale =
        (float) (0.04 * Math.sqrt((double) reference.weightCount() / reference.outputs()));

    double[] centredWeights =
        IntStream.range(0, weights.length)
            .mapToDouble(i -> weights[i] - weightZeros[filterOf(i) % distinct])
            .toArray();
    double[] expected =
        expected(Arrays.stream(input).map(q -> q - inputZero).toArray(), centredWeights, bias);
    int pixels = expected.length / rows / reference.outputs();
    for (int i = 0; i < expected.length; i++) {
      float weightScale = (float) weightScales[i / pixels % reference.outputs() % distinct];
      long level =
          IntegerReference.requantize(mode, (int) expected[i], inputScale, weightScale, outputScale)
              + outputZero;
      expected[i] = (double) Math.max(element.min(), Math.min(element.max(), level));
    }

    Conv2d conv =
        layer(
            weights,
            Map.of(
                "bias",
                Arrays.toString(bias),
                "weight_scale",
                Arrays.toString(weightScales),
                "weight_zero_point",
                Arrays.toString(weightZeros),
                "output_scale",
                "" + outputScale,
                "output_zero_point",
                "" + outputZero,
                "requantize",
                mode));
    TensorType type =
        new TensorType(
            Shape.of(reference.inputs(), height, width),
            new Quantization(element, inputScale, inputZero));
    for (Target target : targets) {
      for (Choice choice : selection.of(ConvProblem.of(conv, type.shape()), target)) {
        assertThat(Arrays.mismatch(Harness.run(target, conv, type, input, choice), expected))
            .as(
                "first wrong element of %s in %s (%s) with %s on %s",
                this, element, mode, choice, target)
            .isEqualTo(-1);
      }
    }
  }

  /** Every other case is sparse, as after a ReLU. */
  private double[] withZeros(double[] values, int zero) {
    Random random = new Random(seed);
    return Arrays.stream(values)
        .map(value -> seed % 2 != 0 && random.nextBoolean() ? zero : value)
        .toArray();
  }

  private Conv2d layer(double[] weights, Map<String, String> more) {
    Map<String, String> options = reference.options();
    options.putAll(more);
    return Layers.conv2d(Numbers.tensor(weights, reference.weightsShape()), Options.of(options));
  }

  private int filterOf(int weight) {
    int[] shape = reference.weightsShape();
    int plane = weight / (shape[2] * shape[3]);
    return reference.transposed()
        ? plane / shape[1] / (shape[0] / reference.groups()) * shape[1] + plane % shape[1]
        : plane / shape[1];
  }

  private int rowSize() {
    return reference.inputs() * height * width;
  }

  private double[] expected(double[] input, double[] weights, double[] bias) {
    return IntStream.range(0, rows)
        .mapToObj(row -> Arrays.copyOfRange(input, row * rowSize(), (row + 1) * rowSize()))
        .parallel()
        .map(row -> reference.apply(row, height, width, weights, bias))
        .flatMapToDouble(Arrays::stream)
        .toArray();
  }
}
