package io.convoy.spark.plan;

import io.convoy.engine.Batch;
import io.convoy.spark.executor.DeviceNames;
import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** What the SQL tab shows for a {@link ConvoyExec}. */
record BatchMetrics(
    SQLMetric rows,
    SQLMetric batches,
    SQLMetric badRows,
    SQLMetric reruns,
    SQLMetric decodeTime,
    SQLMetric transferTime,
    SQLMetric deviceTime,
    SQLMetric device)
    implements Serializable {
  static BatchMetrics create(SparkContext spark) {
    return new BatchMetrics(
        SQLMetrics.createMetric(spark, "number of output rows"),
        SQLMetrics.createMetric(spark, "number of batches"),
        SQLMetrics.createMetric(spark, "unreadable or misshapen rows"),
        SQLMetrics.createMetric(spark, "rows run again (irregular JPEG or fp16 overflow)"),
        SQLMetrics.createNanoTimingMetric(
            spark, "host decode and staging time", /* initValue= */ -1),
        SQLMetrics.createNanoTimingMetric(spark, "transfer time", /* initValue= */ -1),
        SQLMetrics.createNanoTimingMetric(spark, "device time", /* initValue= */ -1),
        SQLMetrics.createV2CustomMetric(spark, new DeviceNames()));
  }

  /** Counts a batch that is about to be cleared. */
  void count(Batch batch) {
    Batch.Timing timing = batch.timing();
    reruns.add(batch.reruns());
    decodeTime.add(timing.host());
    transferTime.add(timing.transfer());
    deviceTime.add(timing.device());
    device.set(DeviceNames.numberOf(batch.device().name()));
  }

  scala.collection.immutable.Map<String, SQLMetric> byName() {
    return Seqs.mapOf(
        Map.of(
            "numOutputRows", rows,
            "numBatches", batches,
            "numBadRows", badRows,
            "numReruns", reruns,
            "decodeTime", decodeTime,
            "transferTime", transferTime,
            "deviceTime", deviceTime,
            "device", device));
  }
}
