package io.convoy.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.convoy.spark.Model;
import io.convoy.spark.Preprocess;
import io.convoy.testing.OnnxBuilder;
import io.convoy.testing.OutsideData;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NetworksTest {
  private final OnnxBuilder onnx = new OnnxBuilder();

  @TempDir Path folder;
  @TempDir Path photos;

  @Test
  void eachExampleRunsOnPlainColours() throws IOException {
    Map<String, Color> colours =
        Map.of("red.png", Color.RED, "scarlet.png", new Color(250, 4, 4), "blue.png", Color.BLUE);
    for (String name : colours.keySet()) {
      BufferedImage image = new BufferedImage(300, 200, BufferedImage.TYPE_INT_RGB);
      image
          .createGraphics()
          .drawImage(
              new BufferedImage(1, 1, BufferedImage.TYPE_INT_ARGB),
              0,
              0,
              300,
              200,
              colours.get(name),
              null);
      ImageIO.write(image, "png", photos.resolve(name).toFile());
    }
    String x = onnx.input("x", 1, -1, -1, -1);
    Model meanColour =
        Model.load(
                onnx.write(folder.resolve("mean.onnx"), onnx.node("GlobalAveragePool", x))
                    .toString())
            .withPreprocess(Preprocess.IMAGENET);
    Model doubling =
        Model.load(
            onnx.write(folder.resolve("tile.onnx"), onnx.node("Tile", x, onnx.integers(1, 1, 2, 2)))
                .toString());

    try (SparkSession spark = LocalSpark.local()) {
      Dataset<Row> rows = Examples.photos(spark, photos.toString());
      assertThat(
              Classify.classify(rows, meanColour)
                  .orderBy("path")
                  .selectExpr("classes[0].index")
                  .collectAsList())
          .extracting(row -> row.get(0))
          .containsExactly(2, 0, 0);
      assertThat(NearDuplicates.pairs(rows, meanColour, 0.95).collectAsList())
          .singleElement()
          .asString()
          .contains("red.png", "scarlet.png");
      SuperResolution.enlarge(rows, doubling, folder.resolve("large").toString());
    }
    Raster large = ImageIO.read(folder.resolve("large/red.png").toFile()).getRaster();
    assertThat(List.of(large.getWidth(), large.getSample(400, 400, 0))).containsExactly(448, 76);
  }

  @Tag("slow")
  @Test
  void resNetEmbeddingsTellFlowersApart() throws IOException {
    Path resnet = Path.of(System.getProperty("convoy.test.models"), "resnet18_pretrained.onnx");
    assumeTrue(Files.exists(resnet), "No exported models");
    String features = "/layer4/layer4.1/act2/Relu_output_0";
    assertThat(flowerAccuracy(Model.load(resnet.toString()).withOutput(features)))
        .isGreaterThan(0.7);
  }

  /** Guessing would get a fifth of them. */
  @Test
  void shuffleNetEmbeddingsTellFlowersApart() throws IOException {
    Path shufflenet = OutsideData.path("models/shufflenet-v2-12-int8.onnx");
    assertThat(flowerAccuracy(Model.load(shufflenet.toString()))).isGreaterThan(0.5);
  }

  private static double flowerAccuracy(Model features) throws IOException {
    String flowers = OutsideData.path("photos").toString();
    try (SparkSession spark = LocalSpark.local()) {
      double accuracy =
          TrainClassifier.heldOutAccuracy(
              Examples.photos(spark, flowers), features.withPreprocess(Preprocess.IMAGENET));
      System.out.println("Held-out accuracy: " + accuracy);
      return accuracy;
    }
  }
}
