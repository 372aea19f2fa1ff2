package io.convoy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.convoy.graph.Conv2d;
import io.convoy.graph.Graph;
import io.convoy.kernels.Target;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceException;
import io.convoy.runtime.Faults;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import io.convoy.testing.Reference;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults injected at the runtime's boundary must cost no row, and leak nothing. */
class BadDayTest {
  private static final Reference LAYER = Reference.square(5, 24, 3, 1, 1);
  private static final int ROWS = 23;

  private final List<Engine> engines = new ArrayList<>();

  @AfterEach
  void everythingIsFreed() {
    for (Engine engine : engines) {
      engine.close();
      assertThat(engine.context().allocatedBytes()).isZero();
    }
  }

  @Test
  void oneFailedAllocationAnywhereCostsNothing() {
    Engine engine = engine();
    List<List<Float>> clean = run(engine, graph(1));
    int injected = 1;
    int nth = 0;
    while (injected > 0) {
      AtomicInteger left = new AtomicInteger(++nth);
      engine.context().emptyPools();
      try (Faults faults =
          new Faults(
              Faults.OUT_OF_MEMORY,
              action ->
                  action.matches("(allocate|pin|launch|copy|fill) .*")
                      && left.decrementAndGet() == 0)) {
        assertThat(run(engine, "unprepared " + nth, graph(1)))
            .as("with failure %d", nth)
            .isEqualTo(clean);
        injected = faults.injected();
      }
      assertThat(engine.isBroken()).isFalse();
    }
    assertThat(nth).isGreaterThan(20);
  }

  @Test
  void aDeviceWithLittleRoomTakesABatchInHalvesAndEvictsIdleModels() {
    List<List<Float>> clean = run(engine(), graph(1));
    Engine engine = engine();
    run(engine, graph(2));
    engine.context().emptyPools();
    Predicate<String> tooLarge =
        action ->
            action.startsWith("allocate")
                && Thread.currentThread().getName().equals("convoy-device")
                && Long.parseLong(action.split(" ", -1)[1]) > 300_000
                && Long.parseLong(action.split(" ", -1)[1]) != 4 << 20;
    try (Faults faults = new Faults(Faults.OUT_OF_MEMORY, tooLarge)) {
      assertThat(run(engine, graph(1))).isEqualTo(clean);
      assertThat(faults.injected()).isGreaterThan(2);
    }
    assertThat(engine.preparedModels()).isOne();
  }

  @Test
  void aRowThatCannotFitIsRefusedWithItsSizes() {
    Engine engine = engine();
    try (Faults faults = new Faults(Faults.OUT_OF_MEMORY, "launch import_rows"::equals)) {
      assertThatThrownBy(() -> run(engine, graph(1)))
          .isInstanceOf(DeviceException.class)
          .hasMessageContainingAll(
              "Cannot fit one row", "[5, 30, 30]", "[24, 30, 30]", "takes 1044");
    }
    assertThat(engine.isBroken()).isFalse();
    assertThat(run(engine, graph(1))).hasSize(ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"launch import_rows", "copy to", "copy from", "find import_rows"})
  void aDeviceFaultIsNoBadRowAndBreaksTheEngine(String action) {
    Engine engine = engine();
    try (Faults faults = Faults.once(Faults.BROKEN_CONTEXT, action, 1)) {
      assertThatThrownBy(() -> run(engine, graph(1)))
          .isInstanceOf(DeviceException.class)
          .hasMessageContaining("CL_INVALID_COMMAND_QUEUE");
    }
    assertThat(engine.isBroken()).isTrue();
  }

  @Test
  void threadsWaitTheirTurnForPinnedMemory() throws Exception {
    long rowBytes = 4 * (5 + 24) * 30 * 30;
    Engine engine =
        engine(Devices.device().targets().get(0), new MemoryBudget(1 << 30, 2 * rowBytes + 30_000));
    AtomicInteger holding = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    Callable<List<Float>> task =
        () -> {
          try (Batch batch = engine.newBatch("conv", () -> graph(1))) {
            batch.add(row(0, 30));
            most.accumulateAndGet(holding.incrementAndGet(), Math::max);
            batch.start();
            List<Float> result = floats(batch, 0);
            holding.decrementAndGet();
            return result;
          }
        };
    ExecutorService threads = Executors.newFixedThreadPool(8);
    List<Float> expected = task.call();
    for (Future<List<Float>> result : threads.invokeAll(Collections.nCopies(64, task))) {
      assertThat(result.get()).isEqualTo(expected);
    }
    threads.shutdown();
    assertThat(most.get()).isLessThanOrEqualTo(2);
  }

  @Test
  void abandonedAndInterruptedBatchesLeaveOthersWhole() {
    Engine engine = engine();
    List<List<Float>> clean = run(engine, graph(1));
    for (int i = 0; i < 20; i++) {
      try (Batch abandoned = engine.newBatch("other", () -> graph(2))) {
        IntStream.range(0, ROWS).forEach(row -> abandoned.add(row(row, 30)));
        abandoned.start();
        if (i % 2 == 0) {
          Thread.currentThread().interrupt();
        }
      }
      assertThat(Thread.interrupted()).isEqualTo(i % 2 == 0);
      assertThat(run(engine, graph(1))).isEqualTo(clean);
    }
  }

  @Test
  void aRowThatOverflowsFp16IsComputedAgainAndItsNeighboursKeepTheirBits() {
    Target gpu =
        Devices.device().targets().stream()
            .filter(target -> !target.isCpu())
            .findFirst()
            .orElseThrow();
    Engine engine = engine(gpu, MemoryBudget.defaultFor(Devices.device()));
    // The clip would hide an infinity: it would give 6 where 3 is right.
    Options half = Options.of(Map.of("precision", "fp16"));
    Graph graph =
        Graph.of(
            Layers.conv2d(Tensor.of(Shape.of(1, 1, 1, 1), 1024), half),
            Layers.conv2d(
                Tensor.of(Shape.of(1, 1, 1, 1), 0x1p-15f),
                Options.of(Map.of("precision", "fp16", "activation", "relu6"))));
    try (Batch batch = engine.newBatch("overflow", () -> graph)) {
      for (float value : new float[] {1.0001f, 96, 1.0001f}) {
        batch.add(
            List.of(new RowPart.OfTensor(TensorType.floats(1, 1, 1), to -> to.putFloat(value))));
      }
      batch.start();
      assertThat(IntStream.range(0, 3).mapToObj(row -> floats(batch, row).get(0)))
          .containsExactly(1 / 32f, 3f, 1 / 32f);
      assertThat(batch.reruns()).isOne();
    }
    // Quantising would turn the NaN into the zero point.
    Graph quantized = graph.then(Graph.of(Layers.quantize(Options.of(Map.of("scale", "1")))));
    try (Batch batch = engine.newBatch("hidden", () -> quantized)) {
      batch.add(List.of(new RowPart.OfTensor(TensorType.floats(1, 1, 1), to -> to.putFloat(96))));
      batch.start();
      assertThat(batch.results(0).get(0).data().get(0)).isEqualTo((byte) 3);
    }
  }

  @Test
  void aResultTooLargeForARowIsRefusedWithTheRemedy() {
    try (Batch batch = engine().newBatch("conv", () -> graph(1))) {
      assertThatThrownBy(() ->
              batch.add(List.of(new RowPart.OfTensor(TensorType.floats(5, 4000, 4000), to -> {}))))
          .hasMessageContainingAll("1536000000 bytes", "Use smaller images");
    }
  }

  private Engine engine() {
    return engine(Devices.device().targets().get(0), MemoryBudget.defaultFor(Devices.device()));
  }

  private Engine engine(Target target, MemoryBudget budget) {
    engines.add(
        new Engine(
            new Context(Devices.device(), target, Context.defaultCacheFolder()),
            List.of(),
            budget));
    return engines.get(engines.size() - 1);
  }

  private static Graph graph(int seed) {
    double[] weights = Numbers.gaussian(new Random(seed), LAYER.weightCount());
    return Graph.of(
        Layers.conv2d(Numbers.tensor(weights, LAYER.weightsShape()), Options.of(LAYER.options())));
  }

  private static List<RowPart> row(int seed, int side) {
    Tensor values =
        Numbers.tensor(Numbers.gaussian(new Random(seed), 5 * side * side), 5, side, side);
    return List.of(
        new RowPart.OfTensor(new TensorType(values.shape(), null), to -> to.put(values.bytes())));
  }

  private static List<List<Float>> run(Engine engine, Graph graph) {
    return run(engine, Double.toString(((Conv2d) graph.ops().get(0)).weights().get(0)), graph);
  }

  private static List<List<Float>> run(Engine engine, String key, Graph graph) {
    try (Batch batch = engine.newBatch(key, () -> graph)) {
      IntStream.range(0, ROWS).forEach(row -> batch.add(row(row, row % 3 == 2 ? 7 : 30)));
      batch.start();
      return IntStream.range(0, ROWS).mapToObj(row -> floats(batch, row)).toList();
    }
  }

  private static List<Float> floats(Batch batch, int row) {
    FloatBuffer values = batch.results(row).get(0).data().asFloatBuffer();
    return IntStream.range(0, values.limit()).mapToObj(values::get).toList();
  }
}
