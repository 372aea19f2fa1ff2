package io.convoy.image;

import java.awt.image.Raster;

/**
 * Lossy WebP stores one chroma for 2 x 2 pixels. TwelveMonkeys repeats it, which gives coloured
 * edges steps, and libwebp interpolates it. This recovers each block's chroma and interpolates.
 */
final class ChromaSmoothing {
  private ChromaSmoothing() {}

  /** Changes BGR or ABGR pixels in place. */
  static void apply(Raster raster) {
    byte[] data = Rasters.bytesOf(raster);
    int size = raster.getNumBands();
    int width = raster.getWidth();
    int height = raster.getHeight();
    int[] here = chroma(raster, 0);
    int[] above = here;
    for (int top = 0; top < height; top += 2) {
      int[] below = top + 2 < height ? chroma(raster, top + 2) : here;
      for (int y = top; y < Math.min(top + 2, height); y++) {
        int[] other = y == top ? above : below;
        for (int x = 0; x < width; x++) {
          int own = 3 * (x / 2);
          int beside = Math.max(0, Math.min(here.length - 3, own + (x % 2 == 0 ? -3 : 3)));
          int at = (y * width + x + 1) * size - 3;
          for (int c = 0; c < 3; c++) {
            // Weights of 9, 3, 3 and 1 sixteenths, less the 16 that the pixel has already.
            int change =
                3 * (here[beside + c] + other[own + c]) + other[beside + c] - 7 * here[own + c];
            int value = (data[at + c] & 0xFF) + ((change + (1 << 13)) >> 14);
            data[at + c] = (byte) Math.max(0, Math.min(255, value));
          }
        }
      }
      above = here;
      here = below;
    }
  }

  /** Blue, green and red less luma, in 1024ths, for the blocks whose upper row is {@code top}. */
  private static int[] chroma(Raster raster, int top) {
    byte[] data = Rasters.bytesOf(raster);
    int size = raster.getNumBands();
    int width = raster.getWidth();
    int[] chroma = new int[3 * ((width + 1) / 2)];
    for (int y = top; y < top + 2; y++) {
      int row = Math.min(y, raster.getHeight() - 1) * width;
      for (int x = 0; x < width + width % 2; x++) {
        int at = (row + Math.min(x, width - 1) + 1) * size - 3;
        int luma =
            29 * (data[at] & 0xFF) + 150 * (data[at + 1] & 0xFF) + 77 * (data[at + 2] & 0xFF);
        for (int c = 0; c < 3; c++) {
          chroma[3 * (x / 2) + c] += 256 * (data[at + c] & 0xFF) - luma;
        }
      }
    }
    return chroma;
  }
}
