package io.convoy.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.spark.executor.ExecutorEngine;
import io.convoy.spark.executor.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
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
  void cheapFiltersComeFirstAndAResultInAFilterIsComputedOnce() {
    Dataset<Row> query =
        spark
            .range(0, 1000, 1, 1)
            .selectExpr("id", TWICE + " AS y")
            .filter("y >= 1900 AND id % 10 = 0");
    assertThat(query.collectAsList())
        .extracting(row -> row.getFloat(1))
        .containsExactly(1900f, 1920f, 1940f, 1960f, 1980f);
    assertThat(metric(query, "numOutputRows")).isEqualTo(100);
  }

  @Test
  void resultsAreRightInAggregatesSortsAndJoins() {
    spark.range(20).createOrReplaceTempView("ids");
    assertThat(spark.sql("SELECT sum(" + TWICE + ") FROM ids").first().getDouble(0)).isEqualTo(380);
    assertThat(spark.sql("SELECT id FROM ids ORDER BY -" + TWICE + " LIMIT 1").first().getLong(0))
        .isEqualTo(19);
    assertThat(
            spark
                .sql(
                    "SELECT count(*) FROM ids JOIN (SELECT id AS other FROM ids) ON other = "
                        + TWICE)
                .first()
                .getLong(0))
        .isEqualTo(10);
  }

  @Test
  void aGuardedRowIsNotEvaluated() {
    Dataset<Row> rows =
        tensors(tensor(new double[] {3}, 1, 1, 1), tensor(new double[] {3}, 9, 9, 9));
    String call = "convoy_conv2d(x, array(array(array(array(2))))).data[0]";
    assertThat(rows.selectExpr("CASE WHEN id = 0 THEN " + call + " END").collectAsList())
        .extracting(row -> row.get(0))
        .containsExactly(6f, null);
    assertThat(rows.filter("id = 1 OR " + call + " = 6").count()).isEqualTo(2);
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
  void aLimitStopsEarlyAndFreesItsBatches() {
    Supplier<Dataset<Row>> query =
        () -> spark.range(0, 1_000_000, 1, 1).selectExpr(TWICE + " AS y").filter("y > 2").limit(2);
    Dataset<Row> first = query.get();
    assertThat(first.collectAsList()).extracting(row -> row.getFloat(0)).containsExactly(4f, 6f);
    assertThat(metric(first, "numBatches")).isLessThanOrEqualTo(2);
    long held = ExecutorEngine.get().context().allocatedBytes();
    IntStream.range(0, 5).forEach(i -> query.get().collect());
    assertThat(ExecutorEngine.get().context().allocatedBytes()).isEqualTo(held);
  }

  @Test
  void plansAndHelpAreReadable() {
    assertThat(spark.range(1).selectExpr(TWICE).queryExecution().executedPlan().toString())
        .containsPattern("Convoy convoy_conv2d\\(\\S+, conv2d\\[1, 1, 1, 1\\]@\\w{8}\\)");
    assertThat(spark.sql("DESCRIBE FUNCTION convoy_conv2d").collectAsList().toString())
        .contains("convoy_conv2d(input, weights[, options])");
  }
}
