package io.convoy.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.spark.executor.ExecutorEngine;
import io.convoy.spark.executor.Settings;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the functions may stand in a query, and how rows reach the device. */
class PlanningTest extends SparkTest {
  /** Twice the row's id, by way of the device. */
  private static final String TWICE =
      "convoy_conv2d(array(array(array(id))), array(array(array(array(2))))).data[0]";

  @AfterEach
  void resetSettings() {
    spark.conf().unset(Settings.BATCH_BYTES);
  }

  @Test
  void localRowsGoThroughATaskAndNotTheOptimiser() {
    Dataset<Row> query = spark.sql("SELECT " + TWICE + " FROM VALUES (1), (2) AS t(id)");
    assertThat(query.collectAsList()).extracting(row -> row.getFloat(0)).containsExactly(2f, 4f);
    assertThat(metric(query, "numOutputRows")).isEqualTo(2);
  }

  @Test
  void readingAheadDoesNotChangeTheFileNameOfARow(@TempDir Path folder) throws IOException {
    for (int i = 0; i < 6; i++) {
      Files.writeString(folder.resolve(i + ".csv"), i + "\n");
    }
    List<Row> rows =
        spark
            .read()
            .schema("id int")
            .csv(folder.toString())
            .select(functions.expr(TWICE), functions.input_file_name())
            .collectAsList();
    assertThat(rows)
        .hasSize(6)
        .allMatch(row -> row.getString(1).endsWith("/" + (int) row.getFloat(0) / 2 + ".csv"));
  }

  @Test
  void batchesAreSizedByBytesAndMemoryDoesNotGrowWithThePartition() {
    spark.conf().set(Settings.BATCH_BYTES, "1m");
    Function<Integer, Dataset<Row>> query =
        rows ->
            spark
                .range(0, rows, 1, 1)
                .selectExpr(
                    "convoy_conv2d(array_repeat(float(id), 4096), array(array(array(array(2)))), map('shape', '[1, 64, 64]')).data[4095] - 2 * id AS error")
                .agg(
                    functions.max(functions.abs(functions.col("error"))), functions.count("error"));
    query.apply(500).collect();
    long afterShort = ExecutorEngine.get().context().allocatedBytes();

    Dataset<Row> tenfold = query.apply(5000);
    assertThat(tenfold.collectAsList()).containsExactly(RowFactory.create(0.0, 5000L));

    // A row and its result take 32 KB, so 32 rows fill a batch; the first is half full.
    assertThat(metric(tenfold, "numBatches")).isEqualTo(157);
    assertThat(ExecutorEngine.get().context().allocatedBytes()).isEqualTo(afterShort);
  }

  @Test
  void aParquetScanReadsOnlyWhatItNeedsInSmallBatchesAndLeavesTheSessionAlone(
      @TempDir Path folder) {
    spark
        .range(0, 40, 1, 1)
        .selectExpr(
            "id", "transform(sequence(1, 30000), i -> float(id + i / 3)) AS x", "'a' AS unused")
        .write()
        .option("parquet.enable.dictionary", false)
        .mode("overwrite")
        .parquet(folder.toString());
    Dataset<Row> table =
        spark.read().schema("id long, x array<float>, unused string").parquet(folder.toString());
    Dataset<Row> query =
        table
            .selectExpr(
                "id",
                "convoy_conv2d(x, array(array(array(array(2)))), map('shape', '[1, 1, 30000]')).data[2] AS y")
            .filter("id >= 20 AND y > 0");

    assertThat(query.collectAsList())
        .hasSize(20)
        .allMatch(row -> row.getFloat(1) == 2 * row.getLong(0) + 2);
    assertThat(query.queryExecution().executedPlan().toString())
        .contains("GreaterThanOrEqual(id,20)", "ReadSchema: struct<id:bigint,x:array<float>>");
    assertThat(scanBatches(query)).as("four rows of 120 KB in each").isEqualTo(10);
    table.collect();
    assertThat(scanBatches(table)).isEqualTo(1);
  }

  private static long scanBatches(Dataset<Row> query) {
    return nodes(query)
        .filter(ColumnarToRowExec.class::isInstance)
        .mapToLong(node -> node.metrics().apply("numInputBatches").value())
        .sum();
  }

  @Test
  void bytesGoStraightFromAScansColumnsToTheDevice(@TempDir Path folder) throws IOException {
    List<Row> images = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      BufferedImage image = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB);
      image.setRGB(0, 0, i);
      ByteArrayOutputStream png = new ByteArrayOutputStream();
      ImageIO.write(image, "png", png);
      images.add(RowFactory.create(i, i % 2, i == 7 ? null : png.toByteArray()));
    }
    spark
        .createDataFrame(images, StructType.fromDDL("id int, part int, content binary"))
        .write()
        .partitionBy("part")
        .mode("overwrite")
        .parquet(folder.toString());
    Dataset<Row> query =
        spark
            .read()
            .schema("id int, content binary, part int")
            .parquet(folder.toString())
            .filter("part = 1")
            .selectExpr(
                "id",
                "convoy_conv2d(content, array(array(array(array(0)), array(array(0)), array(array(2))))).data[0]");

    assertThat(query.collectAsList())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.iterate(1, i -> i < 50, i -> i + 2)
                .mapToObj(i -> RowFactory.create(i, i == 7 ? null : 2f * i))
                .toList());
    assertThat(nodes(query)).noneMatch(ColumnarToRowExec.class::isInstance);
  }

  @Test
  void plansAndHelpAreReadable() {
    assertThat(spark.range(1).selectExpr(TWICE).queryExecution().executedPlan().toString())
        .containsPattern("Convoy convoy_conv2d\\(\\S+, conv2d\\[1, 1, 1, 1\\]@\\w{8}\\)");
    assertThat(spark.sql("DESCRIBE FUNCTION convoy_conv2d").collectAsList().toString())
        .contains("convoy_conv2d(input, weights[, options])");
  }
}
