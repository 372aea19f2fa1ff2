package io.convoy.examples;

import static org.apache.spark.sql.functions.col;

import io.convoy.spark.Convoy;
import io.convoy.spark.Model;
import io.convoy.spark.Preprocess;
import io.convoy.spark.TopKOptions;
import java.io.IOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Prints the five likeliest classes of each photo. Arguments: model, preprocess, folder. */
public final class Classify {
  private Classify() {}

  public static Dataset<Row> classify(Dataset<Row> photos, Model model) {
    TopKOptions probabilities = TopKOptions.DEFAULTS.activation(TopKOptions.Activation.SOFTMAX);
    return photos.select(
        col("path"),
        Convoy.topK(Convoy.predict(col("content"), model), 5, probabilities).as("classes"));
  }

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = Examples.start()) {
      Model model = Model.load(arguments[0]).withPreprocess(Preprocess.of(arguments[1]));
      classify(Examples.photos(spark, arguments[2]), model).show(false);
    }
  }
}
