package io.convoy.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.engine.Batch;
import io.convoy.engine.Engine;
import io.convoy.engine.RowPart;
import io.convoy.graph.Graph;
import io.convoy.graph.Precision;
import io.convoy.graph.RowFormat;
import io.convoy.kernels.Target;
import io.convoy.options.Options;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import io.convoy.testing.OnnxRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Runs graphs on the device under test. */
final class Runs {
  private static final Map<Target, Engine> ENGINES = new ConcurrentHashMap<>();
  private static final AtomicInteger KEYS = new AtomicInteger();

  private Runs() {}

  static OnnxModel read(Path file) throws IOException {
    return OnnxModel.read(
        Files.readAllBytes(file), name -> Options.readLocal(file.resolveSibling(name).toString()));
  }

  static Graph graph(OnnxModel model, Precision precision) {
    return Graph.of(new Network(model.cutAt(model.outputNames()), precision));
  }

  static Batch batch(Graph graph) {
    return batch(graph, Devices.context().target());
  }

  static Batch batch(Graph graph, Target target) {
    return ENGINES
        .computeIfAbsent(target, key -> new Engine(Devices.context(target), List.of()))
        .newBatch("graph " + KEYS.incrementAndGet(), () -> graph);
  }

  static List<RowPart> row(List<Tensor> inputs) {
    return inputs.stream()
        .<RowPart>map(input ->
            new RowPart.OfTensor(
                new TensorType(input.shape(), null), to -> to.put(input.toFloat32().bytes())))
        .toList();
  }

  /** The results for a row, which runs between two rows of NaN. */
  static List<Tensor> run(Batch batch, List<Tensor> inputs) {
    List<RowPart> poison =
        row(inputs.stream().map(input -> Tensor.generate(input.shape(), i -> Double.NaN)).toList());
    batch.clear();
    Stream.of(poison, row(inputs), poison).forEach(batch::add);
    batch.start();
    return results(batch, 1);
  }

  static List<Tensor> results(Batch batch, int row) {
    return batch.results(row).stream()
        .map(result -> Tensor.ofBytes(ElementType.FLOAT32, result.type().shape(), result.data()))
        .toList();
  }

  /** Compares a model with ONNX Runtime on a random row. */
  static Engine.Summary check(Path file, Precision precision, double tolerance) throws Exception {
    return check(file, precision, tolerance, Devices.context().target());
  }

  static Engine.Summary check(Path file, Precision precision, double tolerance, Target target)
      throws Exception {
    Random random = new Random(1);
    try (OnnxRuntime reference = new OnnxRuntime(file);
        Batch batch = batch(graph(read(file), precision), target)) {
      Tensor input = Tensor.generate(reference.rowShape(0), i -> random.nextGaussian());
      List<double[]> expected = reference.run(input);
      run(batch, List.of(Tensor.generate(input.shape(), i -> Double.NaN))); // Dirties the arena.
      List<Tensor> results = run(batch, List.of(input));
      for (int i = 0; i < expected.size(); i++) {
        assertThat(Numbers.error(results.get(i).values().toArray(), expected.get(i)))
            .as("output %s of %s in %s", i, file.getFileName(), precision)
            .isLessThan(tolerance);
      }
      Engine.Summary plan =
          batch.summarize(List.of(new RowFormat.OfTensor(new TensorType(input.shape(), null))));
      assertThat((double) plan.arenaBytes()).isLessThanOrEqualTo(1.3 * plan.mostAliveBytes());
      return plan;
    }
  }
}
