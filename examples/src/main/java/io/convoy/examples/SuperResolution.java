package io.convoy.examples;

import static org.apache.spark.sql.functions.col;

import io.convoy.spark.Convoy;
import io.convoy.spark.Model;
import io.convoy.spark.Preprocess;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;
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

  public static void enlarge(Dataset<Row> photos, Model model, Path output) throws IOException {
    Files.createDirectories(output);
    Dataset<Row> enlarged =
        photos.withColumn("large", Convoy.predict(col("content"), model.withPreprocess(GREY)));
    for (Row row :
        (Iterable<Row>) enlarged.select("path", "large.shape", "large.data")::toLocalIterator) {
      List<Integer> shape = row.getList(1);
      BufferedImage image =
          new BufferedImage(shape.get(2), shape.get(1), BufferedImage.TYPE_BYTE_GRAY);
      int[] levels =
          row.<Float>getList(2).stream()
              .mapToInt(value -> Math.max(0, Math.min(255, Math.round(255 * value))))
              .toArray();
      image.getRaster().setPixels(0, 0, image.getWidth(), image.getHeight(), levels);
      ImageIO.write(
          image, "png", output.resolve(new File(row.getString(0)).getName() + ".png").toFile());
    }
  }

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = Examples.start()) {
      enlarge(
          Examples.photos(spark, arguments[1]), Model.load(arguments[0]), Path.of(arguments[2]));
    }
  }
}
