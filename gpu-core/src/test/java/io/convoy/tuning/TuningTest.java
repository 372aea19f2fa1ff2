package io.convoy.tuning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Conv2d;
import io.convoy.graph.Precision;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.onnx.Network;
import io.convoy.onnx.OnnxModel;
import io.convoy.ops.Choice;
import io.convoy.ops.ConvProblem;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.runtime.Context;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import io.convoy.testing.OnnxBuilder;
import io.convoy.testing.Reference;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TuningTest {
  private static final LayerSpec LAYER =
      LayerSpec.parse("input=64x20x20 weights=64x64x3x3 padding=1");

  @Test
  void formatOneStillOpens() {
    String stored =
        """
        {"format":1,"device":"Some CPU","vendor":"Acme","kernels":"cpu","choices":[
        {"layer":{"arithmetic":"fp32","pixels":400,"inputs":64,"outputs":64,"groups":1,"kernel":[3,3],"stride":[1,1],"dilation":[1,1],"transposed":false},"algorithm":"winograd2","tile":"cpu:6x16x96"}]}
        """;
    TuningFile expected =
        new TuningFile("Some CPU", "Acme", Target.CPU, Map.of())
            .with(LAYER.problem(), new Choice(Algorithm.WINOGRAD, 2, new Tile.Cpu(6, 16, 96)));

    assertThat(TuningFile.parse(stored, "a.json")).isEqualTo(expected);
    assertThat(TuningFile.parse("\uFEFF" + stored.replace("\n", "\r\n"), "a.json"))
        .isEqualTo(expected);
    assertThat(TuningFile.parse(expected.toJson(), "a.json")).isEqualTo(expected);
    assertThatThrownBy(
            () -> TuningFile.parse(stored.replace("\"format\":1", "\"format\":2"), "a.json"))
        .hasMessageContainingAll("a.json", "format 2");
    assertThatThrownBy(() -> TuningFile.parse(stored.replace("6x16x96", "6x17x96"), "a.json"))
        .hasMessageContaining("Invalid tile 'cpu:6x17x96'");
    assertThatThrownBy(() -> TuningFile.parse(stored.replace("[3,3]", "[3]"), "a.json"))
        .hasMessageContaining("two numbers each");
    assertThatThrownBy(() -> TuningFile.parse(stored.substring(0, 99), "a.json"))
        .hasMessageContaining("Invalid tuning file a.json");
  }

  @Test
  void aUsersFileComesFirstButOnlyOnItsOwnDevice() {
    Context context = Devices.context();
    Choice gemm = new Chooser(context, List.of()).choose(LAYER.problem(), Algorithm.GEMM).choice();
    TuningFile own = TuningFile.of(context).with(LAYER.problem(), gemm);
    TuningFile foreign =
        new TuningFile("Another device", own.vendor(), own.target(), own.choices());
    ConvProblem similar = LayerSpec.parse("input=56x24x24 weights=72x56x3x3").problem();

    Chooser chooser = new Chooser(context, List.of(own));
    assertThat(chooser.choose(LAYER.problem(), Algorithm.AUTO))
        .isEqualTo(new Chooser.Decision(gemm, "fastest for this layer in your tuning file"));
    assertThat(chooser.choose(similar, Algorithm.AUTO).reason())
        .isEqualTo("fastest for a similar layer in your tuning file");
    assertThat(chooser.choose(LAYER.problem(), Algorithm.INDIRECT).choice().algorithm())
        .isEqualTo(Algorithm.INDIRECT);
    assertThat(
            new Chooser(context, List.of(foreign)).choose(LAYER.problem(), Algorithm.AUTO).choice())
        .isNotEqualTo(gemm);
  }

  @ParameterizedTest
  @EnumSource
  void everyTargetHasARuleAndCandidatesForEveryCommonLayer(Target target) {
    for (String precision : List.of("fp32", "fp16", "int8")) {
      for (String text :
          LayerSpec.common().stream()
              .filter(line -> !line.contains("1024") && !line.contains("512"))
              .toList()) {
        ConvProblem problem = LayerSpec.parse(text + " precision=" + precision).problem();
        assertThat(
                Rule.choice(Rule.algorithm(problem, target), problem, target)
                    .serves(problem, target))
            .as(text)
            .isTrue();
        assertThat(Candidates.of(problem, target)).as(text).isNotEmpty();
      }
    }
  }

  @Test
  void aModelsLayersSayWhichOfThemFollowARelu() {
    OnnxBuilder onnx = new OnnxBuilder();
    String relu = onnx.node("Relu", onnx.convNorm(onnx.input("x", 1, 8, 6, 6), 8, 8, 1, 1));
    String linear = onnx.convNorm(relu, 8, 8, 1, 1);
    String gated = onnx.node("Mul", onnx.node("Sigmoid", linear), relu);
    String both = onnx.node("Concat", Map.of("axis", 1), relu, gated);
    String mixed = onnx.node("Concat", Map.of("axis", 1), relu, linear);
    String clipped = onnx.node("Clip", linear, onnx.floats(-2, -1), onnx.floats(1, 2));
    String sum =
        onnx.node(
            "Sum",
            onnx.convNorm(both, 16, 4, 1, 1),
            onnx.convNorm(mixed, 16, 4, 1, 1),
            onnx.convNorm(clipped, 8, 4, 1, 1));
    OnnxModel model = OnnxModel.read(onnx.model(sum).toByteArray(), Options::readLocal);

    assertThat(
            LayerSpec.of(
                new Network(model.cutAt(model.outputNames()), Precision.FP32), Shape.of(8, 6, 6)))
        .containsExactlyInAnyOrder(
            "input=8x6x6 weights=8x8x1x1",
            "input=8x6x6 weights=8x8x1x1 after=relu",
            "input=16x6x6 weights=4x16x1x1 after=relu",
            "input=16x6x6 weights=4x16x1x1",
            "input=8x6x6 weights=4x8x1x1");
  }

  @Test
  void eachShippedTableServesTheKernelsThatItWasTunedFor() {
    for (Target target : List.of(Target.HOPPER, Target.CPU, Target.WIDE_CPU)) {
      assertThat(Chooser.shippedFor(target).map(TuningFile::target)).contains(target);
    }
  }

  @Test
  void onlyACpuSkipsZerosAndOnlyInWideLayersAfterARelu() {
    Chooser chooser = new Chooser(Devices.context(), List.of());
    Function<String, Tile> tile =
        text -> chooser.choose(LayerSpec.parse(text).problem(), Algorithm.AUTO).choice().tile();

    assertThat(tile.apply("input=512x9x9 weights=128x512x1x1 after=relu") instanceof Tile.Sparse)
        .isEqualTo(Devices.context().target().isCpu());
    assertThat(tile.apply("input=512x9x9 weights=128x512x1x1")).isNotInstanceOf(Tile.Sparse.class);
    assertThat(tile.apply("input=256x9x9 weights=24x256x1x1 after=relu"))
        .isEqualTo(tile.apply("input=256x9x9 weights=24x256x1x1"));
    assertThatThrownBy(() -> tile.apply("input=8x9x9 weights=8x8x1x1 after=gelu"))
        .hasMessageContaining("after can only be relu");
  }

  @Test
  void theTunerRanksByTimeAndRejectsAWrongResultHoweverFast() {
    List<Choice> choices =
        IntStream.of(1, 2, 3)
            .mapToObj(m -> Choice.of(Algorithm.INDIRECT, new Tile.Cpu(m, 16, 96)))
            .toList();
    Map<Choice, Double> seconds =
        Map.of(choices.get(0), 3.0, choices.get(1), 1.0, choices.get(2), 2.0);

    List<Trial.Result> ranked =
        Tuner.rank(
            choices,
            choice ->
                new Trial.Result(choice, !choice.equals(choices.get(1)), seconds.get(choice), 0));

    assertThat(ranked)
        .extracting(Trial.Result::choice)
        .containsExactly(choices.get(2), choices.get(0));
  }

  @Test
  void theSpotCheckTellsRightFromWrong() {
    Reference layer = Reference.square(4, 6, 3, 2, 1).grouped(2).transpose();
    Random random = new Random(3);
    double[] input = Numbers.gaussian(random, 4 * 5 * 5);
    double[] weights = Numbers.gaussian(random, layer.weightCount());
    double[] right = layer.apply(input, 5, 5, weights, new double[6]);
    Conv2d conv =
        Layers.conv2d(Numbers.tensor(weights, layer.weightsShape()), Options.of(layer.options()));
    SpotCheck check =
        new SpotCheck(conv, TensorType.floats(4, 5, 5), Numbers.tensor(input, 4, 5, 5));
    Function<IntToDoubleFunction, Boolean> accepts =
        values ->
            check.accepts(Tensor.generate(Shape.of(right.length), values).bytes().asFloatBuffer());

    assertThat(accepts.apply(i -> right[i])).isTrue();
    assertThat(accepts.apply(i -> right[i] * 1.0001)).isFalse();
    assertThat(accepts.apply(i -> i == 77 ? Double.NaN : right[i])).isFalse();
  }
}
