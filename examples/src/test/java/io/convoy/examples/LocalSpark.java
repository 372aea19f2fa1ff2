package io.convoy.examples;

import io.convoy.spark.ConvoyPlugin;
import org.apache.spark.sql.SparkSession;

final class LocalSpark {
  private LocalSpark() {}

  static SparkSession local() {
    return SparkSession.builder()
        .master("local[2]")
        .config("spark.plugins", ConvoyPlugin.class.getName())
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "localhost")
        .getOrCreate();
  }
}
