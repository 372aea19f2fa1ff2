package io.convoy.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.convoy.spark.plan.ConvoyCall;
import io.convoy.spark.plan.ConvoyExec;
import io.convoy.spark.plan.Seqs;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each query runs twice: with {@code F{x}} as a convolution that doubles x, and as plain
 * arithmetic. A negative x makes a row of the wrong shape, which fails the query if it reaches
 * Convoy.
 */
class AnywhereTest extends SparkTest {
  private static final AtomicInteger INPUTS = new AtomicInteger();
  private static final String CALL =
      "convoy_conv2d(counted(bigint($1)), array(array(array(array(2)))), map('shape', '[1, 1, 1]')).data[0]";
  private static final Map<String, String> WITHOUT_HELP =
      Map.of(
          "spark.sql.adaptive.enabled", "false",
          "spark.sql.autoBroadcastJoinThreshold", "-1",
          "spark.sql.codegen.wholeStage", "false",
          "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", "0");

  @BeforeEach
  void makeTables() {
    if (spark.catalog().tableExists("few")) {
      return;
    }
    UDF1<Long, float[]> counted =
        x -> {
          INPUTS.addAndGet(x == null ? 0 : 1);
          return x == null ? null : x < 0 ? new float[2] : new float[] {x};
        };
    spark.udf().register("counted", counted, DataTypes.createArrayType(DataTypes.FloatType));
    spark
        .range(0, 100, 1, 2)
        .selectExpr("id", "id % 10 AS k", "if(id < 10, id, -1) AS risky", "99 - id AS v")
        .localCheckpoint()
        .createOrReplaceTempView("t");
    spark
        .range(0, 5, 1, 1)
        .selectExpr("id AS j", "4 - id AS w")
        .localCheckpoint()
        .createOrReplaceTempView("few");
  }

  @AfterEach
  void resetSettings() {
    WITHOUT_HELP.keySet().forEach(spark.conf()::unset);
  }

  /** A query, and how many rows the device must see. */
  static Stream<Arguments> commonQueries() {
    return Stream.of(
        arguments("SELECT * FROM (SELECT id, F{id} y FROM t) WHERE y > 100 AND id % 10 = 0", 10),
        arguments("SELECT k, sum(F{id}), max(F{id}), F{k}, F{count(*)} FROM t GROUP BY k", 120),
        arguments("SELECT id, j FROM t JOIN few ON F{id} = j", 100),
        arguments("SELECT * FROM (SELECT id, F{risky} y FROM t JOIN few ON id = j) WHERE y > 2", 5),
        arguments("SELECT id, F{id} y FROM t ORDER BY y DESC", 100),
        arguments("SELECT F{risky} FROM t ORDER BY id LIMIT 3", 3),
        arguments(
            "SELECT CASE WHEN id >= 10 THEN 0 WHEN F{risky} > 8 THEN F{risky + 1} END FROM t", 15),
        arguments("SELECT id FROM t WHERE id >= 10 OR F{risky} = 6", 10));
  }

  static Stream<Arguments> otherQueries() {
    return Stream.of(
        arguments("SELECT F{id}, F{id} + 1, F{F{id}} FROM t", 200),
        arguments("SELECT F{k} y, count(*) FROM t GROUP BY y", 100),
        arguments("SELECT sum(F{risky}) FILTER (WHERE id < 10), count(*) FROM t", 10),
        arguments("SELECT count(DISTINCT F{id}), count(DISTINCT k) FROM t", 100),
        arguments("SELECT k, sum(F{id}) s FROM t GROUP BY ROLLUP(k) HAVING s > 900", 200),
        arguments("SELECT k, F{sum(id)} y FROM t GROUP BY k HAVING y > 950", 10),
        arguments("SELECT * FROM (SELECT F{k} y FROM (SELECT DISTINCT k FROM t)) WHERE y > 4", 10),
        arguments(
            "SELECT * FROM (SELECT F{id} y FROM (SELECT /*+ REPARTITION(3) */ id FROM t)) WHERE y > 4",
            100),
        arguments(
            "SELECT * FROM (SELECT id, F{risky} y FROM t) WHERE y > 2 AND id IN (SELECT j FROM few)",
            5),
        arguments("SELECT id, j FROM t, few WHERE F{id} = F{j}", 105),
        arguments("SELECT id, j FROM t, few WHERE F{id} < F{j}", 105),
        arguments("SELECT id FROM t JOIN few ON id = j AND F{risky} > w", 5),
        arguments("SELECT id FROM t JOIN few ON id = j WHERE F{v + w} > 4", 5),
        arguments("SELECT id, j FROM t LEFT JOIN few ON id < 10 AND F{risky} = j", 10),
        arguments("SELECT id, j, F{j} FROM t FULL JOIN few ON F{j} = id + 4", 10),
        arguments("SELECT * FROM (SELECT F{id} y FROM t) WHERE y NOT IN (SELECT j FROM few)", 100),
        arguments("SELECT id, y FROM (SELECT id, F{id} y FROM t) JOIN few ON y = j", 100),
        arguments(
            "SELECT t.id FROM t JOIN (SELECT id FROM t WHERE F{v} > 189) u ON t.k = u.id", 100),
        arguments("SELECT j FROM few WHERE j IN (SELECT F{id} FROM t)", 100),
        arguments("SELECT j, (SELECT max(F{id}) FROM t) FROM few", 100),
        arguments("SELECT j, (SELECT sum(F{id}) FROM t WHERE id = j) FROM few", 100),
        arguments("SELECT id FROM t ORDER BY -F{id} LIMIT 2", 100),
        arguments("SELECT id, F{id} FROM t ORDER BY -F{id} LIMIT 2", 100),
        arguments("SELECT id, F{risky} FROM t ORDER BY id LIMIT 3", 3),
        arguments("SELECT F{id} FROM t ORDER BY id LIMIT 3 OFFSET 2", 3),
        arguments("SELECT F{risky} FROM t LIMIT 4", 4),
        arguments("SELECT count(F{id}) FROM (SELECT id FROM t LIMIT 4)", 4),
        arguments("SELECT count(y) FROM (SELECT F{id} y FROM t LIMIT 4)", 4),
        arguments("SELECT id, sum(F{id}) OVER (PARTITION BY k ORDER BY F{id}) FROM t", 100),
        arguments(
            "SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY F{id}) r FROM t) WHERE r = 1",
            100),
        arguments("SELECT id, explode(array(F{id}, 1)) FROM t", 100),
        arguments("SELECT y, explode(y) FROM (SELECT array_repeat(1, int(F{k})) y FROM t)", 100),
        arguments("SELECT F{id} FROM t DISTRIBUTE BY 1, k", 100),
        arguments(
            "SELECT * FROM (SELECT F{x} y FROM (SELECT id x FROM t UNION ALL SELECT j FROM few)) WHERE y > 4",
            105),
        arguments("SELECT id FROM (SELECT id, F{id} FROM t)", 0),
        arguments("SELECT F{id} FROM VALUES (1), (2), (null) v(id) WHERE F{id} > 2", 2),
        arguments("SELECT F{21} FROM few", 5),
        arguments("SELECT if(id < 10, F{risky}, F{id}) FROM t", 100),
        arguments("SELECT coalesce(if(id < 10, null, id), F{risky}, F{-1}) FROM t", 10),
        arguments("SELECT nanvl(if(id < 10, float('NaN'), 0), F{risky}) FROM t", 10),
        arguments("SELECT if(id < 10, if(id < 5, null, true), false) AND F{risky} > 4 FROM t", 10),
        arguments(
            "SELECT CASE WHEN k = 0 THEN 0 WHEN 9 / k > 3 AND 9 / k < 5 THEN F{id} END FROM t", 10),
        arguments("SELECT if(k = 1, F{id}, 0), if(k < 3, F{id}, 0) FROM t", 30),
        arguments("SELECT * FROM (SELECT id, F{id} y FROM t) WHERE id < 10 OR y > 150", 100),
        arguments("SELECT * FROM (SELECT if(id < 10, F{risky}, null) y FROM t) WHERE y > 4", 10),
        arguments("SELECT F{id}, F{risky} FROM t WHERE F{id} < 20 AND F{risky} > 4", 110),
        arguments(
            "SELECT count(*) FROM t WHERE if(rand() < 0.5, F{id}, F{id + 1} - 2) = 2 * id", 100));
  }

  @ParameterizedTest
  @MethodSource("commonQueries")
  void aQueryIsRightAndBatchedAndRunsOnlyTheRowsThatItNeeds(String sql, int rows) {
    Dataset<Row> query = spark.sql(expand(sql, CALL));
    INPUTS.set(0);
    List<Row> actual = query.collectAsList();
    String plan = query.queryExecution().executedPlan().toString();

    List<Row> expected = spark.sql(expand(sql, "float(2 * ($1))")).collectAsList();
    if (sql.matches(".*ORDER BY[^)]*")) {
      assertThat(actual).as(plan).containsExactlyElementsOf(expected);
    } else {
      assertThat(actual).as(plan).containsExactlyInAnyOrderElementsOf(expected);
    }
    assertThat(INPUTS.get()).as(plan).isEqualTo(rows);
    assertThat(
            nodes(query)
                .filter(node -> !(node instanceof ConvoyExec))
                .flatMap(node -> Seqs.toList(node.expressions()).stream()))
        .as(plan)
        .noneMatch(expression -> expression.exists(ConvoyCall.class::isInstance));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("otherQueries")
  void soIsALessCommonOne(String sql, int rows) {
    aQueryIsRightAndBatchedAndRunsOnlyTheRowsThatItNeeds(sql, rows);
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource({"commonQueries", "otherQueries"})
  void soIsAnyWithoutAdaptivePlansBroadcastsOrGeneratedStages(String sql, int rows) {
    WITHOUT_HELP.forEach(spark.conf()::set);
    aQueryIsRightAndBatchedAndRunsOnlyTheRowsThatItNeeds(sql, rows);
  }

  @Test
  void aCallInALambdaRunsARowAtATimeInATask() {
    String sql = "SELECT transform(array(id, 7), x -> F{x}) FROM t ORDER BY id LIMIT 2";
    Dataset<Row> query = spark.sql(expand(sql, CALL));
    assertThat(query.collectAsList())
        .extracting(row -> row.getList(0))
        .containsExactly(List.of(0f, 14f), List.of(2f, 14f));
    // At the root, a top-N would evaluate its projection on the driver.
    assertThat(nodes(query).map(node -> node.nodeName()))
        .containsSubsequence("Project", "TakeOrderedAndProject");
  }

  @Test
  void aViewIsBatchedAndACachedFrameIsComputedOnce() {
    spark.sql(expand("CREATE OR REPLACE TEMP VIEW doubled AS SELECT id, F{id} y FROM t", CALL));
    Dataset<Row> view = spark.sql("SELECT sum(y) FROM doubled WHERE id < 4");
    assertThat(view.collectAsList().get(0).getDouble(0)).isEqualTo(12);
    assertThat(metric(view, "numOutputRows")).isEqualTo(4);

    INPUTS.set(0);
    Dataset<Row> cached = spark.table("doubled").cache();
    assertThat(cached.filter("y > 100").count()).isEqualTo(49);
    assertThat(spark.sql("SELECT max(y) FROM doubled").first().getFloat(0)).isEqualTo(198);
    assertThat(INPUTS.get()).isEqualTo(100);
    cached.unpersist();
  }

  private static String expand(String sql, String call) {
    String once = sql.replaceAll("F\\{([^{}]*)}", call);
    return once.equals(sql) ? sql : expand(once, call);
  }
}
