package io.convoy.spark.cli;

import java.awt.Color;
import java.awt.GradientPaint;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;
import javax.imageio.ImageIO;

/** Draws pictures of mixed sizes, for a demo that was given no photos. */
final class SamplePictures {
  private static final int COUNT = 24;
  private static final int SHAPES = 14;

  private SamplePictures() {}

  static Path drawInto(Path folder) throws IOException {
    Files.createDirectories(folder);
    Random random = new Random(1);
    for (int i = 1; i <= COUNT; i++) {
      ImageIO.write(
          draw(random),
          "png",
          folder.resolve(String.format(Locale.ROOT, "sample-%02d.png", i)).toFile());
    }
    return folder;
  }

  private static BufferedImage draw(Random random) {
    int width = 400 + 40 * random.nextInt(5);
    int height = 300 + 30 * random.nextInt(4);
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
    Graphics2D canvas = image.createGraphics();
    canvas.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    canvas.setPaint(new GradientPaint(0, 0, colour(random), width, height, colour(random)));
    canvas.fillRect(0, 0, width, height);
    for (int i = 0; i < SHAPES; i++) {
      int size = 30 + random.nextInt(110);
      int corner = random.nextBoolean() ? size : size / 6;
      canvas.setPaint(colour(random));
      canvas.fillRoundRect(
          random.nextInt(width - size), random.nextInt(height - size), size, size, corner, corner);
    }
    canvas.dispose();
    return image;
  }

  private static Color colour(Random random) {
    return Color.getHSBColor(
        random.nextFloat(), 0.4f + 0.5f * random.nextFloat(), 0.5f + 0.5f * random.nextFloat());
  }
}
