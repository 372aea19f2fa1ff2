package io.convoy.image;

import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import java.awt.image.Raster;
import java.nio.FloatBuffer;

/**
 * Every band of an image at its stored values, however many and however deep. They become upright
 * floats only when they are written out.
 */
public final class Bands {
  private final Raster raster;
  private final Orientation turn;
  private final float opaque;

  Bands(Raster raster, int orientation, float opaque) {
    this.opaque = opaque;
    this.raster = raster;
    this.turn = new Orientation(orientation, raster.getHeight(), raster.getWidth());
  }

  /** The value of alpha for a pixel that is not transparent, such as 65535, or 1 for floats. */
  public float opaque() {
    return opaque;
  }

  public Shape shape(Layout layout) {
    return layout.shape(raster.getNumBands(), turn.uprightHeight(), turn.uprightWidth());
  }

  /** Writes the values from index 0 of {@code to}, with no copy between. */
  public void writeTo(FloatBuffer to, Layout layout) {
    int bands = raster.getNumBands();
    int width = raster.getWidth();
    int pixelStep = layout == Layout.CHW ? 1 : bands;
    int bandStep = layout == Layout.CHW ? width * raster.getHeight() : 1;
    int step = turn.columnStep() * pixelStep;
    float[] row = new float[width * bands];
    for (int y = 0; y < raster.getHeight(); y++) {
      raster.getPixels(0, y, width, 1, row);
      for (int band = 0; band < bands; band++) {
        int at = (turn.origin() + y * turn.rowStep()) * pixelStep + band * bandStep;
        for (int from = band; from < row.length; from += bands, at += step) {
          to.put(at, row[from]);
        }
      }
    }
  }
}
