package io.convoy.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.graph.Algorithm;
import io.convoy.ops.ConvProblem;
import io.convoy.runtime.Context;
import io.convoy.spark.ConvOptions;
import io.convoy.spark.Convoy;
import io.convoy.spark.Weights;
import io.convoy.spark.executor.ExecutorEngine;
import io.convoy.testing.Devices;
import io.convoy.tuning.Chooser;
import io.convoy.tuning.LayerSpec;
import io.convoy.tuning.TuningFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar, submitted with {@code --jars} to two executor processes. */
class TwoExecutorsTest {
  private static final int CHANNELS = 512;
  private static final String LAYER = "input=512x3x3 weights=512x512x3x3";
  private static final int TASKS = 40;

  @Test
  void eachExecutorOpensOneContextAndPreparesOnceAndTasksCarryNoWeights(@TempDir Path folder)
      throws Exception {
    try (Context context = new Context(Devices.device(), Context.defaultCacheFolder())) {
      ConvProblem layer = LayerSpec.parse(LAYER).problem();
      Files.writeString(
          folder.resolve("tuning.json"),
          TuningFile.of(context)
              .with(layer, new Chooser(context, List.of()).choose(layer, Algorithm.GEMM).choice())
              .toJson());
    }
    List<String> settings =
        List.of(
            "spark.convoy.tuningFiles=tuning.json",
            "spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "spark.kryo.registrationRequired=true",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.cores.max=4");

    Launch launch =
        Launch.of(folder, Launch.submit(folder, "local-cluster[2,2,1024]", settings, Job.class));

    List<String> reports =
        launch.output().lines().filter(line -> line.startsWith("executor ")).toList();
    assertThat(reports)
        .as(launch.output())
        .hasSize(2)
        .allMatch(line ->
            line.endsWith(
                "contexts 1, preparations 1, fastest for this layer in your tuning file, wrong 0"));
    assertThat(launch.output()).contains("driver contexts 0");
    Matcher size = Pattern.compile("task bytes (\\d+)").matcher(launch.output());
    assertThat(size.find()).isTrue();
    assertThat(Integer.parseInt(size.group(1))).as("against 9 MB of weights").isLessThan(100_000);
  }

  public static final class Job {
    public static void main(String[] arguments) {
      SparkSession spark = SparkSession.builder().getOrCreate();
      float[] values = new float[CHANNELS * CHANNELS * 9];
      IntStream.range(0, values.length).forEach(i -> values[i] = i % 7);
      double lastFilter =
          IntStream.range(values.length - CHANNELS * 9, values.length)
              .mapToDouble(i -> values[i])
              .sum();
      Column input = functions.expr("array_repeat(float(id % 4), " + CHANNELS * 9 + ")");
      Column result =
          Convoy.conv2d(
              input,
              Weights.of(values, CHANNELS, CHANNELS, 3, 3),
              ConvOptions.DEFAULTS.shape(CHANNELS, 3, 3));
      Dataset<Row> rows =
          spark
              .range(0, 10 * TASKS, 1, TASKS)
              .select(functions.col("id"), result.getField("data").getItem(CHANNELS - 1));

      MapPartitionsFunction<Row, String> report =
          partition -> {
            int wrong = 0;
            while (partition.hasNext()) {
              Row row = partition.next();
              wrong += row.getFloat(1) == row.getLong(0) % 4 * lastFilter ? 0 : 1;
            }
            long preparations = ExecutorEngine.get().preparations();
            return List.of(
                    "executor "
                        + SparkEnv.get().executorId()
                        + ": contexts "
                        + ExecutorEngine.contextsOpened()
                        + ", preparations "
                        + preparations
                        + ", "
                        + ExecutorEngine.get()
                            .chooser()
                            .choose(LayerSpec.parse(LAYER).problem(), Algorithm.AUTO)
                            .reason()
                        + ", wrong "
                        + wrong)
                .iterator();
          };
      rows.mapPartitions(report, Encoders.STRING()).collectAsList().stream()
          .distinct()
          .forEach(System.out::println);

      // This is how the scheduler serialises a stage's work.
      ByteBuffer task =
          SparkEnv.get()
              .closureSerializer()
              .newInstance()
              .serialize(rows.queryExecution().toRdd(), scala.reflect.ClassTag.apply(RDD.class));
      System.out.println(
          "task bytes "
              + task.remaining()
              + "\ndriver contexts "
              + ExecutorEngine.contextsOpened());
      spark.stop();
    }
  }
}
