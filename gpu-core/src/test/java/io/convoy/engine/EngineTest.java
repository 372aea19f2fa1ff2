package io.convoy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.convoy.graph.Graph;
import io.convoy.graph.Op;
import io.convoy.graph.RowFormat;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.runtime.Context;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import io.convoy.testing.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EngineTest {
  private static final Reference LAYER = Reference.square(5, 24, 3, 1, 1);
  private static final double[] WEIGHTS = Numbers.gaussian(new Random(1), LAYER.weightCount());
  private static final Graph GRAPH =
      Graph.of(
          Layers.conv2d(
              Numbers.tensor(WEIGHTS, LAYER.weightsShape()), Options.of(LAYER.options())));

  private final Context context = new Context(Devices.device(), Context.defaultCacheFolder());
  private final Engine engine = new Engine(context, List.of());

  @AfterEach
  void everythingIsFreed() {
    engine.close();
    assertThat(context.allocatedBytes()).isZero();
  }

  @Test
  void manyThreadsShareOneModelOverMoreSizesThanItKeepsPlansFor() throws Exception {
    AtomicInteger loads = new AtomicInteger();
    Supplier<Graph> source =
        () -> {
          loads.incrementAndGet();
          return GRAPH;
        };
    ExecutorService threads = Executors.newFixedThreadPool(8);
    List<Callable<Double>> tasks =
        IntStream.range(0, 200)
            .<Callable<Double>>mapToObj(seed -> () -> worstErrorOfMixedRows(source, seed))
            .toList();
    for (Future<Double> task : threads.invokeAll(tasks)) {
      assertThat(task.get()).isLessThan(1e-5);
    }
    threads.shutdown();
    assertThat(loads).hasValue(1);
  }

  @Test
  void aRowGivesTheSameBitsWhateverItsNeighbours() {
    double[] row = Numbers.gaussian(new Random(2), 5 * 7 * 7);
    double[] poison = Arrays.stream(row).map(value -> Double.NaN).toArray();
    try (Batch alone = engine.newBatch("conv", () -> GRAPH);
        Batch crowded = engine.newBatch("conv", () -> GRAPH)) {
      add(alone, row, 7, 7);
      IntStream.range(0, 41).forEach(i -> add(crowded, i == 23 ? row : poison, 7, 7));
      alone.start();
      crowded.start();
      assertThat(crowded.results(23).get(0).data()).isEqualTo(alone.results(0).get(0).data());
    }
    assertThat(engine.preparations()).isOne();
  }

  @Test
  void layersInPlanesAndInPixelsFollowOneAnother() {
    Random random = new Random(3);
    double[] expected = Numbers.gaussian(random, 5 * 3 * 37);
    double[] row = expected;
    List<Op> layers = new ArrayList<>();
    Reference planar = Reference.square(5, 5, 3, 1, 1).grouped(5);
    for (Reference layer : List.of(planar, planar, Reference.square(5, 5, 3, 1, 1), planar)) {
      double[] weights = Numbers.gaussian(random, layer.weightCount());
      layers.add(
          Layers.conv2d(
              Numbers.tensor(weights, layer.weightsShape()), Options.of(layer.options())));
      expected = layer.apply(expected, 3, 37, weights, new double[5]);
    }
    try (Batch batch = engine.newBatch("mixed", () -> new Graph(null, layers))) {
      IntStream.range(0, 3).forEach(i -> add(batch, i == 1 ? row : new double[row.length], 3, 37));
      batch.start();
      assertThat(Numbers.error(values(batch.results(1).get(0)), expected)).isLessThan(1e-5);
      assertThat(
              batch.summarize(List.of(new RowFormat.OfTensor(TensorType.floats(5, 3, 37)))).steps())
          .containsExactly("import", "conv", "conv", "copy", "conv", "copy", "conv", "export");
    }
  }

  @Test
  void aRefusedRowLeavesItsBatchWhole() {
    double[] row = Numbers.gaussian(new Random(2), 5 * 4 * 4);
    try (Batch batch = engine.newBatch("conv", () -> GRAPH)) {
      assertThatThrownBy(
              () -> batch.add(List.of(new RowPart.OfTensor(TensorType.floats(4, 4, 4), to -> {}))))
          .hasMessageContaining("it has 4 channels");
      assertThat(add(batch, row, 4, 4)).isZero();
      batch.start();
      assertThat(
              Numbers.error(
                  values(batch.results(0).get(0)), LAYER.apply(row, 4, 4, WEIGHTS, new double[24])))
          .isLessThan(1e-5);
    }
  }

  @Test
  void closingWaitsForOpenBatches() {
    try (Batch batch = engine.newBatch("conv", () -> GRAPH)) {
      add(batch, new double[5 * 4 * 4], 4, 4);
      engine.close();
      batch.start();
      assertThat(values(batch.results(0).get(0))).containsOnly(0);
      assertThat(context.allocatedBytes()).isPositive();
    }
  }

  private double worstErrorOfMixedRows(Supplier<Graph> source, int seed) {
    Random random = new Random(seed);
    List<double[]> expected = new ArrayList<>();
    try (Batch batch = engine.newBatch("conv", source)) {
      for (int i = 0; i < 6; i++) {
        int height = 2 + random.nextInt(20);
        int width = 2 + random.nextInt(20);
        double[] row = Numbers.gaussian(random, 5 * height * width);
        add(batch, row, height, width);
        expected.add(LAYER.apply(row, height, width, WEIGHTS, new double[24]));
      }
      batch.start();
      return IntStream.range(0, 6)
          .mapToDouble(i -> Numbers.error(values(batch.results(i).get(0)), expected.get(i)))
          .max()
          .orElseThrow();
    }
  }

  private static int add(Batch batch, double[] row, int height, int width) {
    return batch.add(
        List.of(
            new RowPart.OfTensor(
                TensorType.floats(5, height, width),
                to -> to.put(Numbers.tensor(row, row.length).bytes()))));
  }

  private static double[] values(Batch.Result result) {
    return Tensor.ofBytes(ElementType.FLOAT32, result.type().shape(), result.data())
        .values()
        .toArray();
  }
}
