package io.convoy.bench;

import io.convoy.spark.ConvoyPlugin;
import java.util.stream.DoubleStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** Spark in this JVM, on every core. */
final class LocalSpark {
  private LocalSpark() {}

  static SparkSession start() {
    return SparkSession.builder()
        .master("local[*]")
        .config("spark.plugins", ConvoyPlugin.class.getName())
        .config("spark.convoy.device", System.getProperty("convoy.device", "auto"))
        .config("spark.driver.host", "localhost")
        .config("spark.ui.enabled", false)
        // Without Convoy, a scan of large rows would run out of heap.
        .config("spark.sql.parquet.columnarReaderBatchSize", 128)
        .getOrCreate();
  }

  /** The best of three runs, whose results are computed and dropped. */
  static double seconds(Dataset<?> query) {
    return DoubleStream.generate(
            () -> {
              long start = System.nanoTime();
              query.write().format("noop").mode("overwrite").save();
              return 1e-9 * (System.nanoTime() - start);
            })
        .limit(3)
        .min()
        .orElseThrow();
  }
}
