package io.convoy.onnx;

import static io.convoy.onnx.Runs.check;

import io.convoy.graph.Precision;
import io.convoy.kernels.Target;
import io.convoy.testing.Devices;
import io.convoy.testing.OnnxBuilder;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Operators and arrangements that the conformance cases lack, checked against ONNX Runtime. */
@Execution(ExecutionMode.CONCURRENT)
public class AgreementTest {
  private static final Map<String, Object> CHANNELS = Map.of("axis", 1);

  private final OnnxBuilder onnx = new OnnxBuilder();

  @TempDir Path folder;

  /** Scores far below zero show a maximum that takes in a padding lane. */
  @ParameterizedTest
  @CsvSource({"13, 5", "16, 8", "3, 9", "261, 6"})
  void attentionAgreesOnEveryTarget(int tokens, int depth) throws Exception {
    checkOnEveryTarget(attention(onnx, tokens, depth));
  }

  /** For {@code OclgrindTest}. */
  public static void checkAttention(Target target, Path file) throws Exception {
    OnnxBuilder onnx = new OnnxBuilder();
    check(onnx.write(file, attention(onnx, 9, 5)), Precision.FP32, 1e-4, target);
  }

  private static String[] attention(OnnxBuilder onnx, int tokens, int depth) {
    String x = onnx.input("x", 1, 2, tokens, depth);
    String keys = onnx.node("Transpose", Map.of("perm", List.of(0, 1, 3, 2)), onnx.node("Tanh", x));
    String scores = onnx.node("MatMul", x, keys);
    String weights =
        onnx.node("Softmax", onnx.node("Add", scores, onnx.floats(-121, -120, tokens)));
    return new String[] {scores, onnx.node("MatMul", weights, x)};
  }

  @ParameterizedTest
  @CsvSource({"2, 29", "3, 8"})
  void aChannelShuffleAgreesOnEveryTarget(int groups, int width) throws Exception {
    int channels = groups * width;
    String wide = onnx.convNorm(onnx.input("x", 1, 3, 5, 4), 3, channels, 1, 1);
    String parts = onnx.node("Reshape", wide, onnx.integers(1, groups, width, 5, 4));
    String turned = onnx.node("Transpose", Map.of("perm", List.of(0, 2, 1, 3, 4)), parts);
    String shuffled = onnx.node("Reshape", turned, onnx.integers(1, channels, 5, 4));
    checkOnEveryTarget(onnx.convNorm(shuffled, channels, 6, 1, 1));
  }

  /** Stacks that broadcast, short last blocks, and more columns than one work-item takes. */
  @ParameterizedTest
  @CsvSource({
    "1 3 7 5, 1 5 19",
    "1 4 1, 1 2 1 4",
    "1 2 1 25 9, 1 1 3 9 32",
    "1 6 300, 1 300 275",
    "1 2 3 40, 1 40 3"
  })
  void productsOfVaryingMatricesAgreeOnEveryTarget(String leftShape, String rightShape)
      throws Exception {
    String x = onnx.input("x", 1, 1);
    int[] left = Stream.of(leftShape.split(" ")).mapToInt(Integer::parseInt).toArray();
    int[] right = Stream.of(rightShape.split(" ")).mapToInt(Integer::parseInt).toArray();
    String a = onnx.node("Add", x, onnx.floats(-1, 1, left));
    String b = onnx.node("Mul", x, onnx.floats(-1, 1, right));
    checkOnEveryTarget(
        onnx.node("MatMul", a, b),
        onnx.node("MatMul", onnx.floats(-1, 1, left), b),
        onnx.node("MatMul", a, onnx.floats(-1, 1, right)));
  }

  /** In fp16 a GPU reads both matrices from a convolution's halves. */
  @Test
  void aGramMatrixAgreesOnEveryTarget() throws Exception {
    String features = onnx.convNorm(onnx.input("x", 1, 3, 5, 7), 3, 24, 3, 1);
    String flat = onnx.node("Reshape", features, onnx.integers(1, 24, 35));
    String turned = onnx.node("Transpose", Map.of("perm", List.of(0, 2, 1)), flat);
    checkOnEveryTarget(onnx.node("MatMul", flat, turned), onnx.node("MatMul", turned, flat));
  }

  /** A GPU holds the levels as fp16, which is exact for them alone. */
  @ParameterizedTest
  @MethodSource("io.convoy.testing.Devices#targets")
  void floatsBetweenQuantisedLayersKeepTheirDigits(Target target) throws Exception {
    String x = onnx.input("x", 1, 8, 6, 6);
    String scale = onnx.floats(0.0371, 0.0371);
    String zero = onnx.node("QuantizeLinear", onnx.floats(4, 4), scale);
    String none = onnx.node("QuantizeLinear", onnx.floats(0, 0), scale);
    String filters = onnx.node("QuantizeLinear", onnx.floats(0, 0.5, 8, 8, 1, 1), scale);
    String levels = onnx.node("QuantizeLinear", x, scale, zero);
    String conv = onnx.node("QLinearConv", levels, scale, zero, filters, scale, none, scale, none);
    String real = onnx.node("DequantizeLinear", conv, scale, none);
    String cast = onnx.node("Cast", Map.of("to", 1), conv);
    Path file =
        onnx.write(
            folder.resolve("m.onnx"),
            onnx.node("Transpose", Map.of("perm", List.of(0, 1, 3, 2)), real),
            onnx.node("Neg", onnx.node("Concat", CHANNELS, cast, x)));
    check(file, Precision.FP32, 1e-6, target);
  }

  @TestFactory
  Stream<DynamicTest> operatorsThatTheConformanceCasesLack() {
    Map<String, BiFunction<OnnxBuilder, String, String>> cases = new LinkedHashMap<>();
    Stream.of(
            "Abs",
            "Ceil",
            "Cos",
            "Floor",
            "Neg",
            "Reciprocal",
            "Round",
            "Sign",
            "Sin",
            "Selu",
            "Celu",
            "Softsign",
            "LogSoftmax",
            "LpNormalization")
        .forEach(type -> cases.put(type, (b, x) -> b.node(type, x)));
    Stream.of("ReduceMax", "ReduceMin", "ReduceL1", "ReduceL2", "ReduceSumSquare")
        .forEach(type ->
            cases.put(
                type, (b, x) -> b.node(type, Map.of("axes", List.of(1, -1), "keepdims", 0), x)));
    Stream.of("Max", "Min", "Mean")
        .forEach(type -> cases.put(type, (b, x) -> b.node(type, x, b.floats(-1, 1, 1, 8, 4, 6))));
    Stream.of("Less", "Greater", "LessOrEqual", "GreaterOrEqual")
        .forEach(type ->
            cases.put(
                type,
                (b, x) ->
                    b.node(
                        "Where",
                        b.node("Not", b.node(type, b.node("Round", x), b.floats(0, 0, 1))),
                        x,
                        b.floats(3, 4, 6))));
    Stream.of("ArgMax", "ArgMin")
        .forEach(type ->
            cases.put(
                type,
                (b, x) ->
                    b.node(
                        "Cast",
                        Map.of("to", 1),
                        b.node(
                            type, Map.of("axis", 1, "select_last_index", 1), b.node("Round", x)))));
    Stream.of("DCR", "CRD")
        .forEach(mode ->
            cases.put(
                mode, (b, x) -> b.node("DepthToSpace", Map.of("blocksize", 2, "mode", mode), x)));
    cases.put("SpaceToDepth", (b, x) -> b.node("SpaceToDepth", Map.of("blocksize", 2), x));
    cases.put(
        "Pow", (b, x) -> b.node("Log", b.node("Pow", b.node("Exp", x), b.floats(1.5, 2.5, 6))));
    cases.put("Mod", (b, x) -> b.node("Mod", Map.of("fmod", 1), x, b.floats(0.3, 0.7, 6)));
    cases.put("LRN", (b, x) -> b.node("LRN", Map.of("size", 3, "alpha", 0.5f), x));
    cases.put(
        "InstanceNormalization",
        (b, x) -> b.node("InstanceNormalization", x, b.floats(1, 2, 8), b.floats(-1, 1, 8)));
    cases.put(
        "LayerNormalization",
        (b, x) ->
            b.node(
                "LayerNormalization",
                Map.of("axis", 2),
                x,
                b.floats(1, 2, 4, 6),
                b.floats(-1, 1, 4, 6)));
    cases.put(
        "Sequences",
        (b, x) -> {
          String parts = b.node("SplitToSequence", Map.of("axis", 2, "keepdims", 0), x);
          String first = b.node("SequenceAt", parts, b.node("Squeeze", b.integers(-1)));
          return b.node(
              "ConcatFromSequence",
              Map.of("axis", 1, "new_axis", 1),
              b.node("SequenceInsert", parts, b.node("Neg", first)));
        });
    cases.put("Tile", (b, x) -> b.node("Tile", x, b.integers(1, 2, 3, 2)));
    cases.put("Gather", (b, x) -> b.node("Gather", CHANNELS, x, b.integers(2, -1, 0)));
    cases.put(
        "ConvTranspose",
        (b, x) ->
            b.norm(
                b.node(
                    "ConvTranspose",
                    Map.of("group", 2, "strides", List.of(2, 2)),
                    x,
                    b.floats(-1, 1, 8, 3, 3, 3)),
                6));
    return cases.entrySet().stream()
        .map(entry ->
            DynamicTest.dynamicTest(
                entry.getKey(),
                () -> {
                  OnnxBuilder builder = new OnnxBuilder();
                  check(
                      builder.write(
                          folder.resolve(entry.getKey() + ".onnx"),
                          entry.getValue().apply(builder, builder.input("x", 1, 8, 4, 6))),
                      Precision.FP32,
                      1e-5);
                }));
  }

  private void checkOnEveryTarget(String... outputs) throws Exception {
    Path file = onnx.write(folder.resolve("model.onnx"), outputs);
    for (Target target : Devices.targets()) {
      check(file, Precision.FP16, 2e-2, target);
      check(file, Precision.FP32, 1e-4, target);
    }
  }
}
