package io.convoy.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnx.proto.OnnxMl;
import io.convoy.engine.Batch;
import io.convoy.graph.Graph;
import io.convoy.graph.Precision;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorArchive;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Fork;
import io.convoy.testing.OnnxBuilder;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Models that ask for too much, and large ones that do not. */
class LimitsTest {
  private static final List<TensorType> ROW = List.of(TensorType.floats(2, 8, 8));

  private enum Greedy {
    WEIGHTS("over 500000000 weights", onnx -> onnx.external("w.bin", 30_000, 30_000)),
    CONSTANT(
        "a constant may have up to 500000000 elements",
        onnx -> onnx.node("ConstantOfShape", onnx.integers(30_000, 30_000))),
    SHAPE_ARITHMETIC(
        "over 50000000 steps",
        onnx -> onnx.node("Reshape", "x", onnx.node("ReduceMax", zeros(onnx, 20_000, 20_000)))),
    DOUBLING(
        "over 50000000 steps",
        onnx -> repeat(60, zeros(onnx, 2000, 1000), last -> onnx.node("Add", last, last))),
    NODES("over 100000 nodes", onnx -> repeat(100_001, "x", last -> onnx.node("Relu", last))),
    LOOPS("over 100000 nodes", onnx -> loop(onnx, 3, "x")),
    PADDING(
        "over 3000000 entries",
        onnx -> onnx.node("Pad", "x", onnx.integers(0, 0, 0, 0, 0, 0, 0, 16_000_000))),
    POOLING(
        "over 3000000 entries",
        onnx ->
            onnx.node(
                "AveragePool",
                Map.of("kernel_shape", List.of(1, 99_999), "pads", Collections.nCopies(4, 99_998)),
                "x")),
    RESIZING(
        "over 3000000 entries",
        onnx -> onnx.node("Resize", "x", "", "", onnx.integers(1, 2, 8, 16_000_000))),
    ELEMENTS(
        "up to 2^31 elements", onnx -> onnx.node("Expand", "x", onnx.integers(1 << 30, 1, 1, 1))),
    AXES(
        "up to 16 axes",
        onnx -> onnx.node("Unsqueeze", "x", onnx.integers(IntStream.range(0, 99_999).toArray())));

    private final String refusal;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Function<OnnxBuilder, String> output;

    Greedy(String refusal, Function<OnnxBuilder, String> output) {
      this.refusal = refusal;
      this.output = output;
    }
  }

  /** The timeout only turns a hang into a failure. */
  @Test
  @Timeout(300)
  void greedyModelsAreRefusedInASmallHeap() throws Exception {
    Fork fork = Fork.run(Map.of("JAVA_TOOL_OPTIONS", "-Xmx400m"), LimitsTest.class);
    assertThat(fork.exitCode()).as(fork.output()).isZero();
  }

  public static void main(String[] arguments) {
    for (Greedy model : Greedy.values()) {
      assertThatThrownBy(() -> graph(model.output).outputTypes(ROW), model.name())
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(model.refusal);
    }
    // Twenty million empty lists of operator sets.
    byte[] file = new byte[40_000_000];
    IntStream.range(0, file.length / 2).forEach(i -> file[2 * i] = 0x42);
    assertThatThrownBy(() -> OnnxModel.read(file, name -> file))
        .hasMessageContaining("over 2000000 fields");
  }

  @Test
  void aLongChainOfConstantsIsComputed() {
    Graph graph =
        graph(onnx -> {
          String one = onnx.integers(1);
          String count = repeat(20_000, one, last -> onnx.node("Add", last, one));
          return onnx.node("Add", "x", onnx.node("Cast", Map.of("to", 1), count));
        });
    assertThat(run(graph, 1)).containsOnly(20_002);
  }

  @Test
  void integerDivisionByZeroIsRefusedOrGivesInfinity() {
    for (String operator : List.of("Div", "Mod")) {
      Graph constant =
          graph(onnx -> onnx.node(operator, onnx.node("Shape", "x"), onnx.integers(0)));
      assertThatThrownBy(() -> constant.outputTypes(ROW))
          .hasMessageContaining("it divides integers by zero");
    }
    Graph byRow =
        graph(onnx -> onnx.node("Div", onnx.integers(7), onnx.node("Cast", Map.of("to", 7), "x")));
    assertThat(run(byRow, 0)).containsOnly(Double.POSITIVE_INFINITY);
    assertThat(run(byRow, 2)).containsOnly(3);
  }

  /** Counts allocation, which grows with the work but, unlike time, not with the machine's load. */
  @Test
  void tenTimesTheLayersTakeTenTimesTheWork() throws Exception {
    allocatedToImport(10);
    // The smaller goes first, since compiled code allocates less than interpreted code.
    long few = allocatedToImport(150);
    assertThat(allocatedToImport(1500)).isLessThan(11 * few);
  }

  private static long allocatedToImport(int layers) throws Exception {
    byte[] file =
        file(onnx ->
            repeat(
                layers,
                "x",
                last ->
                    onnx.node("Add", last, onnx.node("Relu", onnx.convNorm(last, 2, 2, 3, 1)))));
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    Graph graph = Runs.graph(OnnxModel.read(file, name -> file), Precision.FP32);
    assertThat(((Graph) TensorArchive.read(TensorArchive.write(graph))).outputTypes(ROW))
        .isEqualTo(ROW);
    return threads.getCurrentThreadAllocatedBytes() - before;
  }

  private static double[] run(Graph graph, double everyInput) {
    try (Batch batch = Runs.batch(graph)) {
      Tensor row = Tensor.generate(ROW.get(0).shape(), i -> everyInput);
      return Runs.run(batch, List.of(row)).get(0).values().toArray();
    }
  }

  private static Graph graph(Function<OnnxBuilder, String> output) {
    OnnxModel model = OnnxModel.read(file(output), name -> new byte[0]);
    return Graph.of(new Network(model.cutAt(model.outputNames()), Precision.FP32));
  }

  private static byte[] file(Function<OnnxBuilder, String> output) {
    OnnxBuilder onnx = new OnnxBuilder();
    onnx.input("x", 1, 2, 8, 8);
    return onnx.model(output.apply(onnx)).toByteArray();
  }

  private static String zeros(OnnxBuilder onnx, int... shape) {
    return onnx.node("ConstantOfShape", onnx.integers(shape));
  }

  private static String repeat(int times, String first, Function<String, String> next) {
    String last = first;
    for (int i = 0; i < times; i++) {
      last = next.apply(last);
    }
    return last;
  }

  /** Loops of 1000 iterations, one inside another. */
  private static String loop(OnnxBuilder onnx, int depth, String input) {
    OnnxBuilder body = new OnnxBuilder("depth" + depth);
    body.input("iteration" + depth);
    String condition = body.input("condition" + depth);
    String value = body.input("value" + depth);
    String next = depth == 1 ? body.node("Relu", value) : loop(body, depth - 1, value);
    OnnxMl.GraphProto graph = body.model(condition, next).getGraph();
    return onnx.node("Loop", Map.of("body", graph), onnx.integers(1000), "", input);
  }
}
