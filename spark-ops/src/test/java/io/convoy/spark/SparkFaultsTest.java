package io.convoy.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.Gauge;
import io.convoy.runtime.Context;
import io.convoy.runtime.Faults;
import io.convoy.spark.executor.ExecutorEngine;
import io.convoy.spark.plan.Seqs;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.ui.SQLAppStatusStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tasks that Spark stops with batches in flight, beside tasks that go on with the same model. */
@Timeout(300)
class SparkFaultsTest extends SparkTest {
  private static final int ROWS = 2000;
  private static final BlockingQueue<Long> UNDER_WAY = new LinkedBlockingQueue<>();

  /** Twice each id, from rows of 16 KB. */
  private Dataset<Row> doubled(long rows, int tasks) {
    return spark
        .range(0, rows, 1, tasks)
        .selectExpr(
            "id",
            "convoy_conv2d(array_repeat(float(id), 4096), array(array(array(array(2)))), map('shape', '[1, 64, 64]')).data[4095]");
  }

  /** Reports the first attempt of each task when it has passed on 100 rows. */
  private static Dataset<Float> watched(Dataset<Row> rows, long stallMillis) {
    MapFunction<Row, Float> watch =
        row -> {
          if (row.getLong(0) == 100 && TaskContext.get().attemptNumber() == 0) {
            UNDER_WAY.add(TaskContext.get().taskAttemptId());
            Thread.sleep(stallMillis);
          }
          return row.getFloat(1);
        };
    return rows.map(watch, Encoders.FLOAT());
  }

  private static void assertComplete(List<Float> results) {
    assertThat(results).isEqualTo(LongStream.range(0, ROWS).mapToObj(id -> 2f * id).toList());
  }

  private List<Float> cleanRun() {
    return doubled(ROWS, 1).collectAsList().stream().map(row -> row.getFloat(1)).toList();
  }

  @Test
  void aCancelledJobFreesWhatItHeldAndHarmsNoOther() throws Exception {
    for (int round = 0; round < 4; round++) {
      boolean interrupt = round % 2 == 0;
      CompletableFuture<?> endless =
          CompletableFuture.runAsync(
              () -> {
                spark.sparkContext().setJobGroup("endless", "", interrupt);
                watched(doubled(20_000_000, 1), 0).filter("value < 0").collect();
              },
              work -> new Thread(work).start());
      UNDER_WAY.take();
      CompletableFuture<List<Float>> neighbour = CompletableFuture.supplyAsync(this::cleanRun);
      Thread.sleep(100L * round);
      spark.sparkContext().cancelJobGroup("endless");

      assertThatThrownBy(endless::join).hasMessageContaining("cancelled");
      assertComplete(neighbour.get());
    }
    assertNothingIsHeld();
  }

  /** This is how Spark ends the slower of two speculative attempts. */
  @Test
  void aKilledAttemptIsRunAgainToTheSameResult() throws Exception {
    CompletableFuture<List<Float>> job =
        CompletableFuture.supplyAsync(() -> watched(doubled(ROWS, 2), 300_000).collectAsList());
    spark.sparkContext().killTaskAttempt(UNDER_WAY.take(), true, "another attempt succeeded");

    assertComplete(job.get());
    assertNothingIsHeld();
  }

  @Test
  void aLimitStopsEarly() throws InterruptedException {
    Dataset<Row> query = doubled(1_000_000, 1).toDF("id", "y").filter("y > 2").limit(2);
    assertThat(query.collectAsList()).extracting(row -> row.getFloat(1)).containsExactly(4f, 6f);
    assertThat(metric(query, "numBatches")).isLessThanOrEqualTo(2);
    assertNothingIsHeld();
  }

  @Test
  void aBrokenContextIsReplacedForTheNextAttempt() throws InterruptedException {
    Context broken = ExecutorEngine.get().context();
    try (Faults faults = Faults.once(Faults.BROKEN_CONTEXT, "launch", 3)) {
      assertThatThrownBy(this::cleanRun).hasMessageContaining("CL_INVALID_COMMAND_QUEUE");
    }
    assertComplete(cleanRun());
    assertThat(ExecutorEngine.get().context()).isNotSameAs(broken);
    assertThat(broken.allocatedBytes()).isZero();
    assertNothingIsHeld();
  }

  @Test
  void theSqlTabNamesTheDevice() throws Exception {
    Dataset<Row> query = doubled(10, 2);
    query.collect();
    long id = operators(query).get(0).metrics().apply("device").id();
    spark.sparkContext().listenerBus().waitUntilEmpty();
    SQLAppStatusStore tab = spark.sharedState().statusStore();
    long execution = tab.executionsList().last().executionId();
    assertThat(Seqs.toMap(tab.executionMetrics(execution)))
        .containsEntry(id, ExecutorEngine.get().context().device().name());
  }

  @Test
  void gaugesShowWhatTheExecutorHolds() {
    assertComplete(cleanRun());
    assertThat(gauge("deviceMemoryBytes"))
        .isPositive()
        .isEqualTo(ExecutorEngine.get().context().allocatedBytes());
    assertThat(gauge("preparedModels")).isPositive();
    assertThat(gauge("openDevices")).isEqualTo(1);
  }

  /** An engine that is told to close gives up its memory and threads only after its last batch. */
  private static void assertNothingIsHeld() throws InterruptedException {
    Context context = ExecutorEngine.get().context();
    ExecutorEngine.stop();
    for (int i = 0; i < 600 && (context.allocatedBytes() > 0 || !threads().isEmpty()); i++) {
      TimeUnit.MILLISECONDS.sleep(100);
    }
    assertThat(context.allocatedBytes()).isZero();
    assertThat(threads()).isEmpty();
  }

  private static List<String> threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.startsWith("convoy"))
        .toList();
  }

  private static long gauge(String name) {
    Gauge<?> gauge =
        SparkEnv.get()
            .metricsSystem()
            .getSourcesByName("plugin." + ConvoyPlugin.class.getName())
            .head()
            .metricRegistry()
            .getGauges()
            .get(name);
    return (Long) gauge.getValue();
  }
}
