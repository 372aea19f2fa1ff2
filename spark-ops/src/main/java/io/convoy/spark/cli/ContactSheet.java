package io.convoy.spark.cli;

import static io.convoy.kernels.Ints.ceilDiv;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/**
 * Pictures in pairs, each original to the left of its result. It has no text, so needs no fonts.
 */
final class ContactSheet {
  private static final int PAIRS_ACROSS = 3;
  private static final int WIDTH = 260;
  private static final int HEIGHT = 190;
  private static final int GAP = 20;

  private final BufferedImage sheet;
  private final Graphics2D canvas;
  private int added;

  ContactSheet(int pairs) {
    sheet =
        new BufferedImage(
            GAP + Math.min(pairs, PAIRS_ACROSS) * (2 * WIDTH + GAP),
            GAP + ceilDiv(pairs, PAIRS_ACROSS) * (HEIGHT + GAP),
            BufferedImage.TYPE_INT_RGB);
    canvas = sheet.createGraphics();
    canvas.setColor(new Color(0xF2F2F2));
    canvas.fillRect(0, 0, sheet.getWidth(), sheet.getHeight());
  }

  void add(BufferedImage before, BufferedImage after) {
    double scale =
        Math.min((double) WIDTH / before.getWidth(), (double) HEIGHT / before.getHeight());
    int width = Math.max(1, (int) (scale * before.getWidth()));
    int height = Math.max(1, (int) (scale * before.getHeight()));
    int middle = GAP + added % PAIRS_ACROSS * (2 * WIDTH + GAP) + WIDTH;
    int top = GAP + added / PAIRS_ACROSS * (HEIGHT + GAP) + (HEIGHT - height) / 2;
    canvas.drawImage(
        before.getScaledInstance(width, height, java.awt.Image.SCALE_AREA_AVERAGING),
        middle - width,
        top,
        null);
    canvas.drawImage(
        after.getScaledInstance(width, height, java.awt.Image.SCALE_AREA_AVERAGING),
        middle,
        top,
        null);
    added++;
  }

  void write(Path file) throws IOException {
    canvas.dispose();
    ImageIO.write(sheet, "png", file.toFile());
  }
}
