package io.convoy.examples;

import static org.apache.spark.sql.functions.col;

import io.convoy.spark.Convoy;
import io.convoy.spark.Model;
import io.convoy.spark.Preprocess;
import io.convoy.spark.ToImageOptions;
import java.io.IOException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Enlarges photos with a model that takes 224 x 224 grey levels from 0 to 1, such as the ONNX model
 * zoo's. Arguments: model, folder, output folder.
 */
public final class SuperResolution {
  private static final Preprocess GREY =
      Preprocess.of("{\"resize\": 224, \"crop\": 224, \"channels\": \"grey\", \"std\": 255}");

  private SuperResolution() {}

  public static void enlarge(Dataset<Row> photos, Model model, String output) {
    Column levels = Convoy.predict(col("content"), model.withPreprocess(GREY));
    Column image = Convoy.toImage(levels, ToImageOptions.DEFAULTS.range(0, 1));
    Convoy.writeImages(photos.select(col("relative_path"), Convoy.encode(image)), output);
  }

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = Examples.start()) {
      enlarge(Examples.photos(spark, arguments[1]), Model.load(arguments[0]), arguments[2]);
    }
  }
}
