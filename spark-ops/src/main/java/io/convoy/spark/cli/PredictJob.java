package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Observation;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** The work of {@code convoy predict} on Spark. */
final class PredictJob implements AutoCloseable {
  record Ranking(int k, Map<String, String> options) {}

  record Destination(String folder, String format, boolean overwrite) {}

  private final SparkSession spark;

  PredictJob(String device) {
    spark = Sessions.start(device);
  }

  /** Returns how many results were null. */
  long run(
      PhotoFolder photos,
      String model,
      Map<String, String> options,
      @Nullable Ranking ranking,
      Destination to)
      throws IOException, InterruptedException {
    requireFree(to);
    Column prediction =
        functions.call_function(
            "convoy_predict", functions.col("content"), functions.lit(model), map(options));
    if (ranking != null) {
      prediction =
          functions.call_function(
              "convoy_top_k", prediction, functions.lit(ranking.k), map(ranking.options));
    }
    Observation counts = new Observation();
    Sessions.read(spark, photos)
        .select(functions.col("path"), prediction.as("prediction"))
        .observe(counts, functions.count_if(functions.col("prediction").isNull()).as("nulls"))
        .write()
        .mode("overwrite")
        .format(to.format)
        .option("ignoreNullFields", false)
        .save(to.folder);
    return (Long) requireNonNull(counts.getAsJava().get("nulls"));
  }

  @Override
  public void close() {
    spark.stop();
  }

  /** Overwriting deletes the whole folder, so it may hold nothing but results. */
  private void requireFree(Destination to) throws IOException {
    Path folder = new Path(to.folder);
    FileSystem files = folder.getFileSystem(spark.sessionState().newHadoopConf());
    for (FileStatus file : files.exists(folder) ? files.listStatus(folder) : new FileStatus[0]) {
      String name = file.getPath().getName();
      require(
          name.matches("part-\\d+.*|_SUCCESS|_temporary"),
          "Cannot write to %s: it holds %s, which is not a result. Choose another --output",
          to.folder,
          name);
      require(
          to.overwrite,
          "Cannot write to %s: it holds earlier results. Add --overwrite to replace them",
          to.folder);
    }
  }

  private static Column map(Map<String, String> options) {
    return functions.map(
        options.entrySet().stream()
            .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
            .map(functions::lit)
            .toArray(Column[]::new));
  }
}
