package io.convoy.examples;

import io.convoy.spark.ConvoyPlugin;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What every example starts with. */
final class Examples {
  private Examples() {}

  static SparkSession start() {
    return SparkSession.builder()
        .config("spark.plugins", ConvoyPlugin.class.getName())
        .getOrCreate();
  }

  static Dataset<Row> photos(SparkSession spark, String folder) {
    return spark.read().format("convoy_images").load(folder);
  }
}
