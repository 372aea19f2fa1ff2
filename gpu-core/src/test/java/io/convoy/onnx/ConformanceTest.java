package io.convoy.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.onnx.proto.OnnxMl;
import io.convoy.engine.Batch;
import io.convoy.graph.Precision;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.testing.OutsideData;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * ONNX's own test cases. Inputs that a real model would store, such as weights, become constants.
 */
@Execution(ExecutionMode.CONCURRENT)
class ConformanceTest {
  /** The cases that are refused, and what the message must say. */
  private static final Map<String, String> REFUSED =
      Map.of(
          ".*_(u?int16|uint32|uint64|u?int[24]|e4m3fn.*|e5m2|float4e2m1)|.*blocked_symmetric",
              "element type",
          "test_(add|sub|mul|div)_u?int8", "wraps around at 8 bits",
          "test_reshape_allowzero_reordered", "every extent must be positive");

  private static final Set<String> ALL_INPUTS_VARY =
      Set.of("Add", "Sub", "Mul", "Div", "Concat", "MatMul", "PRelu");

  @TestFactory
  Stream<DynamicTest> cases() throws IOException {
    Path root = OutsideData.path("onnx-cases");
    return Files.readAllLines(root.resolve("INDEX.tsv")).stream()
        .skip(1)
        .map(line -> root.resolve(line.substring(0, line.indexOf('\t'))))
        .filter(Files::isDirectory)
        .map(folder ->
            DynamicTest.dynamicTest(folder.getFileName().toString(), () -> check(folder)));
  }

  private static void check(Path folder) throws IOException {
    Optional<String> reason =
        REFUSED.keySet().stream()
            .filter(folder.getFileName().toString()::matches)
            .findFirst()
            .map(REFUSED::get);
    if (reason.isPresent()) {
      assertThatThrownBy(() -> run(folder), "%s", folder)
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(reason.get());
      return;
    }
    // This case's expected values were written down to four decimals.
    double tolerance =
        folder.endsWith("test_averagepool_2d_ceil_last_window_starts_on_pad") ? 1e-4 : 2e-5;
    List<Tensor> results = run(folder);
    for (int i = 0; i < results.size(); i++) {
      Tensor expected = decode(load(folder, "output_" + i));
      assertThat(results.get(i).shape()).as("%s", folder).isEqualTo(expected.shape());
      double scale = expected.values().map(Math::abs).max().orElseThrow();
      assertThat(results.get(i).values().toArray())
          .as("%s", folder)
          .containsExactly(expected.values().toArray(), within(tolerance * Math.max(1, scale)));
    }
  }

  private static List<Tensor> run(Path folder) throws IOException {
    OnnxMl.ModelProto.Builder model =
        OnnxMl.ModelProto.parseFrom(Files.readAllBytes(folder.resolve("model.onnx"))).toBuilder();
    List<OnnxModel.Port> ports = Runs.read(folder.resolve("model.onnx")).inputs();
    List<Tensor> inputs = new ArrayList<>();
    for (int i = 0; i < ports.size(); i++) {
      OnnxMl.TensorProto value = load(folder, "input_" + i);
      if (i == 0 || ALL_INPUTS_VARY.contains(model.getGraph().getNode(0).getOpType())) {
        inputs.add(decode(value));
      } else {
        model.getGraphBuilder().addInitializer(value.toBuilder().setName(ports.get(i).name()));
      }
    }
    try (Batch batch =
        Runs.batch(
            Runs.graph(
                OnnxModel.read(model.build().toByteArray(), name -> new byte[0]),
                Precision.FP32))) {
      return Runs.run(batch, inputs);
    }
  }

  private static OnnxMl.TensorProto load(Path folder, String name) throws IOException {
    return OnnxMl.TensorProto.parseFrom(
        Files.readAllBytes(folder.resolve("test_data_set_0/" + name + ".pb")));
  }

  /** Types that Convoy lacks read as zeros: their cases are refused by the model's declaration. */
  private static Tensor decode(OnnxMl.TensorProto tensor) {
    ByteBuffer raw = tensor.getRawData().asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    return Tensor.generate(
        new Shape(tensor.getDimsList().stream().map(Long::intValue).toList()),
        i ->
            switch (tensor.getDataType()) {
              case 1 -> raw.getFloat(4 * i);
              case 2 -> raw.get(i) & 0xFF;
              case 3 -> raw.get(i);
              case 6 -> raw.getInt(4 * i);
              case 7 -> (double) raw.getLong(8 * i);
              default -> 0;
            });
  }
}
