package io.convoy.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.convoy.engine.Batch;
import io.convoy.engine.Engine;
import io.convoy.graph.Precision;
import io.convoy.graph.RowFormat;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import io.convoy.testing.OnnxRuntime;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The networks from {@code integration-tests/peers/export_models.py}, against ONNX Runtime. */
@Tag("slow")
@Execution(ExecutionMode.CONCURRENT)
class FamiliesTest {
  @TestFactory
  Stream<DynamicTest> networks() {
    File[] files =
        new File(System.getProperty("convoy.test.models", "target/models"))
            .listFiles((folder, name) -> name.endsWith(".onnx"));
    assumeTrue(files != null, "No exported models");
    return Arrays.stream(files)
        .sorted()
        .map(file -> DynamicTest.dynamicTest(file.getName(), () -> check(file.toPath())));
  }

  private static void check(Path file) throws Exception {
    OnnxModel model = Runs.read(file);
    Random random = new Random(1);
    Tensor input;
    List<double[]> expected;
    try (OnnxRuntime reference = new OnnxRuntime(file)) {
      input = Tensor.generate(reference.rowShape(116), i -> random.nextGaussian());
      expected = reference.run(input);
    }
    Map<Precision, Double> tolerances =
        Map.of(Precision.FP32, 1e-4, Precision.TF32, 1e-2, Precision.FP16, 2e-2);
    for (Precision precision :
        Devices.device().isGpu() ? List.of(Precision.values()) : List.of(Precision.FP32)) {
      try (Batch batch = Runs.batch(Runs.graph(model, precision))) {
        List<Tensor> results = Runs.run(batch, List.of(input));
        double error =
            IntStream.range(0, expected.size())
                .mapToDouble(i -> Numbers.error(results.get(i).values().toArray(), expected.get(i)))
                .max()
                .orElseThrow();
        Engine.Summary plan =
            batch.summarize(List.of(new RowFormat.OfTensor(new TensorType(input.shape(), null))));
        double memory = (double) plan.arenaBytes() / plan.mostAliveBytes();
        Map<String, Long> steps =
            plan.steps().stream()
                .collect(Collectors.groupingBy(step -> step, TreeMap::new, Collectors.counting()));
        System.out.printf(
            Locale.ROOT,
            "%s %s: error %.1e, memory %.2f, %s%n",
            file.getFileName(),
            precision,
            error,
            memory,
            steps);
        assertThat(error)
            .as("%s in %s", file.getFileName(), precision)
            .isLessThan(tolerances.get(precision));
        assertThat(memory).as("memory of %s", file.getFileName()).isLessThan(1.3);
      }
    }
  }
}
