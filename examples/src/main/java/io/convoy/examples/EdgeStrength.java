package io.convoy.examples;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import io.convoy.spark.ConvOptions;
import io.convoy.spark.Convoy;
import io.convoy.spark.OnError;
import io.convoy.spark.Weights;
import java.io.IOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Ranks a folder of photos from sharpest to blurriest, by the mean square of their Laplacian. */
public final class EdgeStrength {
  private static final float[][] LAPLACIAN = {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}};

  private EdgeStrength() {}

  public static Dataset<Row> rank(Dataset<Row> photos) {
    Weights sumOverColours = Weights.of(new float[][][][] {{LAPLACIAN, LAPLACIAN, LAPLACIAN}});
    ConvOptions options = ConvOptions.DEFAULTS.activation("square").onError(OnError.NULL);
    return photos
        .select(col("path"), Convoy.conv2d(col("content"), sumOverColours, options).as("edges"))
        .select(
            col("path"),
            expr("aggregate(edges.data, 0D, (sum, x) -> sum + x) / size(edges.data)")
                .as("sharpness"))
        .orderBy(col("sharpness").desc());
  }

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = Examples.start()) {
      rank(Examples.photos(spark, arguments[0])).show(false);
    }
  }
}
