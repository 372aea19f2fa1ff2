package io.convoy.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.runtime.Context;
import io.convoy.spark.ConvOptions;
import io.convoy.spark.Convoy;
import io.convoy.spark.Weights;
import io.convoy.spark.executor.ExecutorEngine;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two million small rows on 8 threads, through 20 models in turn, beside jobs that are cancelled.
 */
@Tag("slow")
class SoakTest {
  private static final int ROUNDS =
      Integer.parseInt(System.getenv().getOrDefault("CONVOY_SOAK_ROUNDS", "10"));
  private static final int MODELS = 20;
  private static final int ROWS = 10_000;

  /** These grow with the rate of queries, and shrink after a minute. */
  private static final String SPARKS_POOLS =
      "(ResultQueryStage|shuffle-exchange|block-manager|QueryStageCreator).*";

  @Test
  void memoryStaysFlat(@TempDir Path folder) throws Exception {
    // Spark's own history of queries, and its pools of threads, would grow for the first thousand.
    List<String> settings =
        List.of(
            "spark.sql.ui.retainedExecutions=10",
            "spark.ui.retainedJobs=10",
            "spark.ui.retainedStages=10",
            "spark.sql.resultQueryStage.maxThreadThreshold=8",
            "spark.sql.shuffleExchange.maxThreadThreshold=8",
            "spark.log.level=OFF");
    // With the whole heap resident, the rest of the process's memory is native. The optimising
    // compiler is off, because its working memory would swamp the readings.
    Map<String, String> fixedHeap =
        Map.of("JAVA_TOOL_OPTIONS", "-Xms1g -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=1");
    Launch job =
        Launch.of(folder, fixedHeap, Launch.submit(folder, "local[8]", settings, Job.class));

    job.lines("round ").forEach(line -> System.out.println("round " + line));
    List<long[]> rounds =
        job.lines("round ").stream()
            .map(line -> Arrays.stream(line.split("\\D+", -1)).mapToLong(Long::parseLong).toArray())
            .toList();
    assertThat(rounds)
        .as(job.output())
        .hasSize(ROUNDS)
        .allMatch(round -> round[1] == MODELS * ROWS);
    long[] middle = rounds.get(ROUNDS - 6);
    long[] last = rounds.get(ROUNDS - 1);
    // The million rows between them hold 1,000 MB.
    assertThat(last[2] - middle[2]).as("heap").isLessThan(8);
    assertThat(last[3] - middle[3]).as("native").isLessThan(45);
    assertThat(rounds).as("device").allMatch(round -> round[4] == 0);
    // This heap's budgets: 288 MB for the device's pool and 128 for the pinned one.
    assertThat(rounds).as("pooled").allMatch(round -> round[6] <= 288 + 128);
    assertThat(last[5] - middle[5]).as("threads").isLessThan(20);
  }

  public static final class Job {
    public static void main(String[] arguments) throws Exception {
      SparkSession spark = SparkSession.builder().getOrCreate();
      Random random = new Random(5);
      for (int round = 1; round <= ROUNDS; round++) {
        long right = 0;
        for (int model = 1; model <= MODELS; model++) {
          CompletableFuture<?> doomed =
              random.nextInt(4) == 0
                  ? cancelSoon(spark, rightRows(spark, model, 1000 * ROWS), random)
                  : CompletableFuture.completedFuture(null);
          right += rightRows(spark, model, ROWS).count();
          doomed.join();
        }
        awaitCancelledTasks(spark);
        // The pools gain a buffer whenever a batch of a new size comes, up to their budget. What is
        // held once they are empty has leaked.
        Context context = ExecutorEngine.get().context();
        long pooled = context.allocatedBytes();
        context.emptyPools();
        System.gc();
        returnFreedNativeMemory();
        var heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        System.out.printf(
            "round %d: right rows %d, MB of heap %d, native %d, device %d, threads %d, MB that were pooled %d%n",
            round,
            right,
            heap.getUsed() >> 20,
            (residentBytes() - heap.getCommitted()) >> 20,
            context.allocatedBytes() >> 20,
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.getName().matches(SPARKS_POOLS))
                .count(),
            pooled >> 20);
      }
      spark.stop();
    }

    private static Dataset<Row> rightRows(SparkSession spark, int factor, long rows) {
      Column result =
          Convoy.conv2d(
              functions.expr("array_repeat(float(id), 256)"),
              Weights.of(new float[] {factor}, 1, 1, 1, 1),
              ConvOptions.DEFAULTS.shape(1, 16, 16));
      return spark
          .range(0, rows, 1, 8)
          .withColumn("y", result.getField("data").getItem(255))
          .filter(functions.col("y").equalTo(functions.col("id").multiply(factor)));
    }

    private static CompletableFuture<?> cancelSoon(
        SparkSession spark, Dataset<Row> query, Random random) {
      boolean interrupt = random.nextBoolean();
      int millis = 100 + random.nextInt(300);
      return CompletableFuture.runAsync(
          () -> {
            spark.sparkContext().setJobGroup("doomed", "", interrupt);
            var job = query.queryExecution().toRdd().toJavaRDD().countAsync();
            LockSupport.parkNanos(millis * 1_000_000L);
            job.cancel(interrupt);
          },
          work -> new Thread(work).start());
    }

    private static void awaitCancelledTasks(SparkSession spark) {
      while (Arrays.stream(spark.sparkContext().statusTracker().getExecutorInfos())
          .anyMatch(executor -> executor.numRunningTasks() > 0)) {
        LockSupport.parkNanos(10_000_000);
      }
    }

    /** The C library keeps what the JIT compiler has freed, which would count as growth. */
    private static void returnFreedNativeMemory() throws JMException {
      ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("com.sun.management:type=DiagnosticCommand"),
              "systemTrimNativeHeap",
              null,
              null);
    }

    private static long residentBytes() throws IOException {
      return 1024
          * Files.readAllLines(Path.of("/proc/self/status")).stream()
              .filter(line -> line.startsWith("VmRSS"))
              .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
              .sum();
    }
  }
}
