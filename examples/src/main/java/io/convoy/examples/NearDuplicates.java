package io.convoy.examples;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import io.convoy.spark.Convoy;
import io.convoy.spark.Model;
import io.convoy.spark.Preprocess;
import java.io.IOException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Finds pairs of photos whose embeddings nearly agree. Arguments: model, tensor name, folder. */
public final class NearDuplicates {
  private NearDuplicates() {}

  /** Compares every pair, which suits some thousands of photos. */
  public static Dataset<Row> pairs(Dataset<Row> photos, Model features, double leastSimilarity) {
    Column embedding = Convoy.predict(col("content"), features.withAveragePool().withL2Normalize());
    Dataset<Row> embedded = photos.select(col("path"), embedding).cache();
    return embedded
        .toDF("first", "a")
        .join(embedded.toDF("second", "b"), col("first").lt(col("second")))
        .select(
            col("first"),
            col("second"),
            expr("aggregate(zip_with(a, b, (x, y) -> x * y), 0D, (sum, x) -> sum + x)")
                .as("similarity"))
        .filter(col("similarity").geq(leastSimilarity));
  }

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = Examples.start()) {
      Model features =
          Model.load(arguments[0]).withPreprocess(Preprocess.IMAGENET).withOutput(arguments[1]);
      pairs(Examples.photos(spark, arguments[2]), features, 0.95).show(false);
    }
  }
}
