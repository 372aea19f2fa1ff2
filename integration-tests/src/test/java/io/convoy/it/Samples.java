package io.convoy.it;

import io.convoy.testing.OnnxBuilder;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import javax.imageio.ImageIO;

/** Inputs for jobs. */
final class Samples {
  private Samples() {}

  /** From an RGB image of any size to 1,000 scores. */
  static Path model(Path file) throws IOException {
    OnnxBuilder onnx = new OnnxBuilder();
    String features =
        onnx.node("Conv", onnx.input("x", 1, 3, -1, -1), onnx.floats(-1, 1, 8, 3, 3, 3));
    String pooled = onnx.node("GlobalAveragePool", onnx.node("Relu", features));
    return onnx.write(
        file, onnx.node("Flatten", onnx.node("Conv", pooled, onnx.floats(-1, 1, 1000, 8, 1, 1))));
  }

  static Path photos(Path folder, int count, int width, int height) throws IOException {
    Files.createDirectories(folder);
    Random random = new Random(3);
    for (int i = 0; i < count; i++) {
      BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
      int[] noise = random.ints((long) width * height).map(bits -> bits & 0x7F7F7F).toArray();
      image.getRaster().setDataElements(0, 0, width, height, noise);
      ImageIO.write(image, "jpeg", folder.resolve(i + ".jpg").toFile());
    }
    return folder;
  }
}
