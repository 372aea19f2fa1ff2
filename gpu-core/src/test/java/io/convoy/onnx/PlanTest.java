package io.convoy.onnx;

import static io.convoy.onnx.Runs.check;
import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.engine.Batch;
import io.convoy.engine.Engine;
import io.convoy.graph.Precision;
import io.convoy.graph.RowFormat;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import io.convoy.testing.OnnxBuilder;
import io.convoy.testing.OnnxRuntime;
import io.convoy.testing.OutsideData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the planner fuses and shares, with every result checked against ONNX Runtime. */
@Execution(ExecutionMode.CONCURRENT)
class PlanTest {
  private static final Map<String, Object> CHANNELS = Map.of("axis", 1);

  private final OnnxBuilder onnx = new OnnxBuilder();

  @TempDir Path folder;

  @Test
  void resNet50IsItsConvolutionsAndLittleElse() throws IOException {
    try (Batch batch =
        Runs.batch(
            Runs.graph(
                Runs.read(OutsideData.path("onnx-cases/light/light_resnet50.onnx")),
                Precision.FP32))) {
      Engine.Summary plan =
          batch.summarize(List.of(new RowFormat.OfTensor(TensorType.floats(3, 224, 224))));

      // 53 convolutions and the classifier, with no step for batch norm, Sum or ReLU between them.
      assertThat(Collections.frequency(plan.steps(), "conv")).isEqualTo(54);
      assertThat(
              plan.steps().subList(0, plan.steps().lastIndexOf("conv")).stream()
                  .filter(step -> !step.equals("conv")))
          .containsExactly("import", "resample", "resample");
      // A bottleneck at 56 x 56 sums into its input of 256 channels, and has 64 twice on the way.
      assertThat(plan.arenaBytes()).isLessThan((long) (1.3 * 4 * 56 * 56 * (256 + 64 + 64)));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "3, 3, 32, 3, 1, 150, 40", // A stem, in several bands.
    "16, 1, 96, 3, 2, 113, 57",
    "24, 1, 144, 5, 1, 14, 13", // A last panel that is not full.
    "5, 1, 21, 5, 2, 201, 77"
  })
  void onACpuADepthwiseLayerJoinsTheLayerBeforeIt(
      int inputs, int kernel, int channels, int side, int stride, int height, int width)
      throws Exception {
    String x = onnx.input("x", 1, inputs, height, width);
    String wide = onnx.node("Relu", onnx.convNorm(x, inputs, channels, kernel, 1));
    Map<String, Object> window =
        Map.of(
            "group",
            channels,
            "strides",
            List.of(stride, stride),
            "pads",
            List.of(side / 2, 1, 2, side / 2));
    String y = onnx.node("Conv", window, wide, onnx.floats(-1, 1, channels, 1, side, side));
    assertThat(Collections.frequency(steps(y), "conv"))
        .isEqualTo(Devices.context().target().isCpu() ? 1 : 2);
  }

  /** On a CPU each layer but the first skips zeros, with a cheap epilogue or a costly one. */
  @ParameterizedTest
  @CsvSource({"Relu, 128", "Softplus, 250"})
  void aBottleneckAfterAReluAddsItsResidual(String activation, int channels) throws Exception {
    String x = onnx.node("Relu", onnx.convNorm(onnx.input("x", 1, 8, 21, 19), 8, 72, 1, 1));
    String narrow = onnx.node("Relu", onnx.convNorm(x, 72, 128, 1, 1));
    String inner = onnx.node("Relu", onnx.convNorm(narrow, 128, 256, 3, 2));
    String sum =
        onnx.node(
            "Add", onnx.convNorm(inner, 256, channels, 1, 1), onnx.convNorm(x, 72, channels, 1, 1));
    assertThat(Collections.frequency(steps(onnx.node(activation, sum)), "conv")).isEqualTo(5);
  }

  @Test
  void aResidualIsOverwrittenOnlyWhereNothingElseReadsIt() throws Exception {
    String x = onnx.convNorm(onnx.input("x", 1, 8, 12, 12), 8, 16, 1, 1);
    String kept = onnx.node("Add", onnx.convNorm(x, 16, 16, 3, 1), x);
    String y = kept;
    for (int i = 0; i < 3; i++) {
      String narrow = onnx.node("Relu", onnx.convNorm(y, 16, 8, 1, 1));
      y = onnx.node("Add", onnx.convNorm(narrow, 8, 16, 3, 1), y);
    }
    assertThat(Collections.frequency(steps(y, kept), "conv")).isEqualTo(8);
  }

  /** Shapes of ResNet-18, which the H100's table gives to the halo kernel. */
  @ParameterizedTest
  @CsvSource({"64, 56", "256, 14"})
  void aWideBlockAddsItsResidual(int channels, int side) throws Exception {
    String x = onnx.convNorm(onnx.input("x", 1, 8, side, side), 8, channels, 1, 1);
    String inner = onnx.node("Relu", onnx.convNorm(x, channels, channels, 3, 1));
    String sum = onnx.node("Add", onnx.convNorm(inner, channels, channels, 3, 1), x);
    assertThat(steps(onnx.node("Relu", sum)))
        .containsExactly("import", "conv", "conv", "conv", "export");
  }

  @Test
  void paddingNormResidualAndActivationAllJoinTheConvolution() throws Exception {
    String padded =
        onnx.node("Pad", onnx.input("x", 1, 5, 11, 9), onnx.integers(0, 0, 1, 0, 0, 0, 2, 1));
    String x = onnx.node("Relu", onnx.convNorm(padded, 5, 52, 3, 1));
    for (int[] layer : new int[][] {{3, 1}, {1, 1}, {3, 52}, {5, 4}}) {
      String y = onnx.convNorm(x, 52, 52, layer[0], layer[1]);
      x = onnx.node("Add", onnx.node("Mul", y, onnx.node("Sigmoid", y)), x);
    }
    assertThat(steps(x))
        .containsExactly("import", "conv", "conv", "conv", "conv", "conv", "export");
  }

  @Test
  void aGeluThatIsSpelledOutJoinsTheConvolution() throws Exception {
    String x = onnx.convNorm(onnx.input("x", 1, 5, 11, 9), 5, 12, 1, 1);
    String erf = onnx.node("Erf", onnx.node("Div", x, onnx.floats(1.41, 1.42, 1)));
    String gelu = onnx.node("Mul", x, onnx.node("Add", erf, onnx.floats(0.99, 1.01, 1)));
    assertThat(steps(gelu)).containsExactly("import", "conv", "export");
  }

  @Test
  void concatenationsOfWholeVectorsCopyNothing() throws Exception {
    List<String> features =
        new ArrayList<>(List.of(onnx.convNorm(onnx.input("x", 1, 3, 9, 10), 3, 48, 3, 1)));
    for (int layer = 0; layer < 3; layer++) {
      features.add(
          onnx.convNorm(
              onnx.node("Concat", CHANNELS, features.toArray(String[]::new)),
              48 * features.size(),
              48,
              3,
              layer == 1 ? 2 : 1));
    }
    assertThat(steps(onnx.node("Concat", CHANNELS, features.toArray(String[]::new))))
        .containsOnly("import", "conv", "export");
  }

  @Test
  void raggedConcatenationsShufflesAndSlicesKeepTheirPaddingClean() throws Exception {
    String x = onnx.input("x", 1, 3, 6, 7);
    String joined =
        onnx.node(
            "Concat", CHANNELS, onnx.convNorm(x, 3, 8, 1, 1), onnx.convNorm(x, 3, 7, 3, 1), x);
    String halves = onnx.node("Reshape", joined, onnx.integers(1, 2, 9, 6, 7));
    String shuffled =
        onnx.node(
            "Reshape",
            onnx.node("Transpose", Map.of("perm", List.of(0, 2, 1, 3, 4)), halves),
            onnx.integers(1, 18, 6, 7));
    String part =
        onnx.node(
            "Slice",
            joined,
            onnx.integers(8, -1),
            onnx.integers(11, -100),
            onnx.integers(1, 3),
            onnx.integers(1, -2));
    assertThat(
            steps(
                onnx.convNorm(shuffled, 18, 20, 3, 1),
                onnx.convNorm(part, 3, 3, 3, 3),
                onnx.convNorm(joined, 18, 5, 1, 1)))
        .contains("zero");
  }

  @Test
  void aConvolutionThatIsAlsoAnOutputIsNotFoldedInto() throws Exception {
    String conv = onnx.convNorm(onnx.input("x", 1, 4, 5, 5), 4, 6, 3, 1);
    assertThat(steps(conv, onnx.node("Relu", onnx.norm(conv, 6))))
        .containsExactly("import", "conv", "map", "export", "export");
  }

  @Test
  void channelsLastModelsNeedNoLayoutChanges() throws Exception {
    String first =
        onnx.node("Transpose", Map.of("perm", List.of(0, 3, 1, 2)), onnx.input("x", 1, 8, 7, 3));
    String last =
        onnx.node(
            "Transpose", Map.of("perm", List.of(0, 2, 3, 1)), onnx.convNorm(first, 3, 24, 3, 1));
    String dense =
        onnx.node(
            "Add", onnx.node("MatMul", last, onnx.floats(-1, 1, 24, 10)), onnx.floats(-1, 1, 10));
    assertThat(steps(dense)).containsExactly("import", "conv", "conv", "export");
  }

  @Test
  void aDenseLayerTakesOnTheScaleAndResidualBehindItsTransposition() throws Exception {
    String x = onnx.convNorm(onnx.input("x", 1, 3, 8, 7), 3, 20, 3, 1);
    for (int block = 0; block < 2; block++) {
      String scaled = onnx.node("Mul", onnx.floats(-1, 1, 20, 1, 1), denseOverChannels(x, 20));
      x = onnx.node("Add", scaled, x);
    }
    assertThat(steps(x)).containsExactly("import", "conv", "conv", "conv", "export");
  }

  /** Every axis has the same extent, so a wrong order would show only in the values. */
  @ParameterizedTest
  @CsvSource({"3, 2, 1", "2, 1, 3", "2, 3, 1", "1, 3, 2"})
  void aResidualMeetsADenseLayerInAnyOrderOfAxes(int first, int second, int third)
      throws Exception {
    String x = onnx.input("x", 1, 8, 8, 8);
    String dense = onnx.node("MatMul", x, onnx.floats(-1, 1, 8, 8));
    String turned = onnx.node("Transpose", Map.of("perm", List.of(0, first, second, third)), dense);
    String scaled = onnx.node("Mul", turned, onnx.floats(-1, 1, 8, 1));
    assertThat(steps(onnx.node("Sub", x, scaled))).containsOnlyOnce("conv");
  }

  @Test
  void aTransposedDenseLayerKeepsOtherAxesAndOtherReadersApart() throws Exception {
    String x = onnx.input("x", 1, 6, 6, 6);
    String shared = denseOverChannels(x, 6);
    assertThat(
            steps(
                onnx.node("Mul", denseOverChannels(x, 6), onnx.floats(-1, 1, 6)),
                onnx.node("Sub", onnx.floats(-1, 1, 6, 1, 1), denseOverChannels(x, 6)),
                onnx.node("Mul", shared, onnx.floats(-1, 1, 6, 1, 1)),
                onnx.node("Add", shared, x)))
        .filteredOn("conv"::equals)
        .hasSize(3);
  }

  @Test
  void weightsArePreparedOnceForAllSizesUnlessTheSizeIsFoldedIntoThem() throws Exception {
    String x = onnx.input("x", 1, 3, -1, -1);
    String height =
        onnx.node(
            "Cast", Map.of("to", 1), onnx.node("Gather", onnx.node("Shape", x), onnx.integers(2)));
    Path file =
        onnx.write(
            folder.resolve("m.onnx"), onnx.node("Mul", onnx.convNorm(x, 3, 6, 3, 1), height));
    try (Batch batch = Runs.batch(Runs.graph(Runs.read(file), Precision.FP32));
        OnnxRuntime reference = new OnnxRuntime(file)) {
      for (int size : List.of(5, 8)) {
        Tensor input = Tensor.generate(Shape.of(3, size, size), Math::sin);
        assertThat(
                Numbers.error(
                    Runs.run(batch, List.of(input)).get(0).values().toArray(),
                    reference.run(input).get(0)))
            .isLessThan(1e-5);
      }
    }
  }

  private String denseOverChannels(String x, int channels) {
    String last = onnx.node("Transpose", Map.of("perm", List.of(0, 2, 3, 1)), x);
    String dense = onnx.node("MatMul", last, onnx.floats(-1, 1, channels, channels));
    return onnx.node("Transpose", Map.of("perm", List.of(0, 3, 1, 2)), dense);
  }

  private List<String> steps(String... outputs) throws Exception {
    Path file = onnx.write(folder.resolve("model.onnx"), outputs);
    check(file, Precision.FP16, 2e-2);
    return check(file, Precision.FP32, 1e-4).steps();
  }
}
