package io.convoy.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EdgeStrengthTest {
  @Test
  void ranksACheckerboardAboveAFlatImageAndKeepsUnreadableFiles(@TempDir Path folder)
      throws IOException {
    BufferedImage image = new BufferedImage(8, 8, BufferedImage.TYPE_INT_RGB);
    ImageIO.write(image, "png", folder.resolve("flat.png").toFile());
    IntStream.range(0, 64).forEach(i -> image.setRGB(i % 8, i / 8, (i + i / 8) % 2 * 0x0A0A0A));
    ImageIO.write(image, "png", folder.resolve("checks.png").toFile());
    Files.writeString(folder.resolve("damaged.png"), "not a picture");

    try (SparkSession spark = LocalSpark.local()) {
      List<Row> ranked =
          EdgeStrength.rank(Examples.photos(spark, folder.toString())).collectAsList();

      assertThat(ranked)
          .extracting(row -> new File(row.getString(0)).getName())
          .containsExactly("checks.png", "flat.png", "damaged.png");
      // Four neighbours differ by 10 in each of three colours.
      assertThat(ranked).extracting(row -> row.get(1)).containsExactly(120.0 * 120, 0.0, null);
    }
  }
}
