package io.convoy.it;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.spark.Convoy;
import io.convoy.spark.Model;
import io.convoy.spark.Preprocess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Photos of 12 megapixels, on Spark's default heap of 1 GB. */
@Tag("slow")
class LargePhotosTest {
  private static final int PHOTOS = 160;

  @Test
  void aFolderAndAParquetTableOfThemRunAtDefaultSettings(@TempDir Path folder) throws Exception {
    Samples.model(folder.resolve("model.onnx"));
    Path photos = Samples.photos(folder.resolve("photos"), 2, 4000, 3000);
    for (int i = 2; i < PHOTOS; i++) {
      Files.createLink(photos.resolve(i + ".jpg"), photos.resolve(i % 2 + ".jpg"));
    }
    assertThat(Files.size(photos.resolve("0.jpg"))).isGreaterThan(4_000_000);

    Launch job = Launch.of(folder, Launch.submit(folder, "local[2]", List.of(), Job.class));

    List<String> counts = job.lines("counts ");
    assertThat(counts).as(job.output()).hasSize(2).containsOnly(counts.get(0));
    assertThat(counts.get(0)).matches("\\[\\[-?\\d+,80], \\[-?\\d+,80]]");
  }

  public static final class Job {
    public static void main(String[] arguments) {
      SparkSession spark = SparkSession.builder().getOrCreate();
      Dataset<Row> files = spark.read().format("binaryFile").load("photos");
      files
          .coalesce(2)
          .write()
          .option("parquet.page.size.row.check.min", 1)
          .option("parquet.page.size.row.check.max", 1)
          .option("parquet.enable.dictionary", false)
          .parquet("table");
      Model model = Model.load("model.onnx").withPreprocess(Preprocess.IMAGENET);
      for (Dataset<Row> photos : List.of(files, spark.read().parquet("table"))) {
        Dataset<Row> counts =
            photos
                .select(Convoy.predict(col("content"), model).as("scores"))
                .selectExpr("hash(scores) AS scores")
                .groupBy("scores")
                .count()
                .orderBy("scores");
        System.out.println("counts " + counts.collectAsList());
      }
      spark.stop();
    }
  }
}
