package io.convoy.spark.cli;

import io.convoy.spark.ConvoyPlugin;
import io.convoy.spark.executor.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Spark for the commands that need it. */
final class Sessions {
  private Sessions() {}

  /** Local, unless spark-submit names a master. */
  static SparkSession start(String device) {
    SparkConf conf =
        new SparkConf()
            .setIfMissing("spark.app.name", "Convoy")
            .setIfMissing("spark.plugins", ConvoyPlugin.class.getName())
            .setIfMissing(Settings.DEVICE, device);
    if (!conf.contains("spark.master")) {
      conf.setMaster("local[*]")
          .set("spark.ui.enabled", "false")
          .set("spark.driver.host", "localhost");
    }
    return SparkSession.builder().config(conf).getOrCreate();
  }

  /** The columns {@code path} and {@code content}. */
  static Dataset<Row> read(SparkSession spark, PhotoFolder folder) {
    String root = folder.root();
    MapFunction<String, Tuple2<String, byte[]>> load =
        name -> {
          byte[] content = Files.readAllBytes(Path.of(root, name));
          InputFileBlockHolder.set(name, 0, content.length); // So that an error can name the file.
          return new Tuple2<>(name, content);
        };
    return spark
        .createDataset(folder.names(), Encoders.STRING())
        .map(load, Encoders.tuple(Encoders.STRING(), Encoders.BINARY()))
        .toDF("path", "content");
  }
}
