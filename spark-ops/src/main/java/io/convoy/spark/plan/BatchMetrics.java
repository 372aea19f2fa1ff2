package io.convoy.spark.plan;

import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What the SQL tab shows for a {@link ConvoyExec}. */
record BatchMetrics(SQLMetric rows, SQLMetric batches, SQLMetric badRows) implements Serializable {
  static BatchMetrics create(SparkContext spark) {
    return new BatchMetrics(
        SQLMetrics.createMetric(spark, "number of output rows"),
        SQLMetrics.createMetric(spark, "number of batches"),
        SQLMetrics.createMetric(spark, "unreadable or misshapen rows"));
  }

  scala.collection.immutable.Map<String, SQLMetric> byName() {
    return new scala.collection.immutable.Map.Map3<>(
        "numOutputRows", rows, "numBatches", batches, "numBadRows", badRows);
  }
}
