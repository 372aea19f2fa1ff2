package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Observation;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** The work of {@code convoy predict} on Spark. */
final class PredictJob implements AutoCloseable {
  record Ranking(int k, Map<String, String> options) {}

  record Destination(String folder, String format, boolean overwrite) {}

  record Outcome(long rows, long nulls) {}

  private final SparkSession spark;

  PredictJob(String device) {
    spark = Sessions.start(device);
  }

  Outcome run(
      String input,
      String model,
      Map<String, String> options,
      @Nullable Ranking ranking,
      Destination to)
      throws IOException, InterruptedException {
    requireFree(to);
    Column prediction =
        functions.call_function(
            "convoy_predict",
            functions.col("content"),
            functions.lit(model),
            Sessions.options(options));
    if (ranking != null) {
      prediction =
          functions.call_function(
              "convoy_top_k",
              prediction,
              functions.lit(ranking.k),
              Sessions.options(ranking.options));
    }
    Observation counts = new Observation();
    Dataset<Row> photos = Sessions.read(spark, input, to.folder);
    long rows = Sessions.count(photos, input);
    photos
        .select(functions.col("relative_path").as("path"), prediction.as("prediction"))
        .observe(counts, functions.count_if(functions.col("prediction").isNull()).as("nulls"))
        .write()
        .mode("overwrite")
        .format(to.format)
        .option("ignoreNullFields", false)
        // Parquet would hold a hundred rows or more, however large, before it looks at their size.
        .option("parquet.page.size.row.check.min", 1)
        .option("parquet.page.size.row.check.max", 1)
        .save(to.folder);
    return new Outcome(rows, (Long) requireNonNull(counts.getAsJava().get("nulls")));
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
}
