package io.convoy.spark.cli;

import io.convoy.spark.Convoy;
import io.convoy.spark.OnError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;

/** The demo's work on local Spark: from photos on disk to pictures of their edges. */
final class EdgeJob implements AutoCloseable {
  private final SparkSession spark;

  EdgeJob(String device) {
    spark = Sessions.start(device);
  }

  /** Returns the names of the photos that have a result, in order. */
  List<String> run(PhotoFolder folder, String results) {
    return Sessions.read(spark, folder)
        .withColumn(
            "edges",
            Convoy.predict(functions.col("content"), EdgeModel.create().withOnError(OnError.NULL)))
        .select("path", "edges.shape", "edges.data")
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .flatMap(row -> write(row, Path.of(results)).iterator())
        .collect();
  }

  /** The whole name is kept, so that a.png and a.jpg cannot collide. */
  static Path resultFile(Path results, String name) {
    return results.resolve(name + ".jpg");
  }

  @Override
  public void close() {
    spark.stop();
  }

  private static List<String> write(InternalRow row, Path results) throws IOException {
    ProgressBar.advance();
    if (row.isNullAt(1)) {
      return List.of();
    }
    Path file = resultFile(results, row.getString(0));
    Files.createDirectories(file.getParent());
    ImageIO.write(
        Pictures.ofTensor(row.getArray(1).toIntArray(), row.getArray(2)), "jpeg", file.toFile());
    return List.of(row.getString(0));
  }
}
