package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;

import io.convoy.spark.ConvoyPlugin;
import io.convoy.spark.executor.Settings;
import io.convoy.spark.files.ImageSource;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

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

  /** The images in a folder, less those in the command's own output folder inside it. */
  static Dataset<Row> read(SparkSession spark, String input, String output) throws IOException {
    Dataset<Row> photos = spark.read().format(ImageSource.NAME).load(input);
    String own = prefixOf(spark, output);
    return prefixOf(spark, input).startsWith(own)
        ? photos
        : photos.where(functions.not(functions.col("path").startsWith(own)));
  }

  /** Fails if there are none. */
  static long count(Dataset<Row> photos, String input) {
    long count = photos.select().queryExecution().toRdd().count();
    require(count > 0, "Cannot find any photos in %s", input);
    return count;
  }

  static Column options(Map<String, String> options) {
    return functions.map(
        options.entrySet().stream()
            .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
            .map(functions::lit)
            .toArray(Column[]::new));
  }

  private static String prefixOf(SparkSession spark, String folder) throws IOException {
    Path path = new Path(folder);
    return path.getFileSystem(spark.sparkContext().hadoopConfiguration()).makeQualified(path) + "/";
  }
}
