package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Every band of an image at its stored values, however many and however deep. They become upright
 * floats only when they are written out.
 */
public final class Bands {
  private final Raster raster;
  private final Orientation turn;

  Bands(Raster raster, int orientation) {
    this.raster = raster;
    this.turn = new Orientation(orientation, raster.getHeight(), raster.getWidth());
  }

  /** Colours in the order of a file, red first. */
  public static Bands of(Pixels image) {
    PixelOrder order = image.order();
    int[] offsets =
        IntStream.range(0, order.bytes()).map(i -> i < 3 ? order.offsetOf(i) : i).toArray();
    return new Bands(
        Rasters.wrap(image.data(), image.height(), image.width(), offsets), Orientation.UPRIGHT);
  }

  /** The value of full alpha. */
  public float opaque() {
    return raster.getTransferType() >= DataBuffer.TYPE_FLOAT
        ? 1
        : (1L << raster.getSampleModel().getSampleSize(0)) - 1;
  }

  public Shape shape(Layout layout) {
    return layout.shape(raster.getNumBands(), turn.uprightHeight(), turn.uprightWidth());
  }

  /** A copy, as {@code [height, width, bands]}. */
  public Tensor samples() {
    float[] values = newValues();
    writeTo(FloatBuffer.wrap(values), Layout.HWC);
    return Tensor.of(shape(Layout.HWC), values);
  }

  /** A copy, scaled and shifted as {@code steps} say. */
  public Tensor normalized(Preprocessing steps, Layout layout) {
    for (List<Double> values : List.of(steps.mean(), steps.std())) {
      requireInput(
          values.size() == 1 || values.size() == raster.getNumBands(),
          "Invalid image: it has %s bands, but preprocess has values for %s",
          raster.getNumBands(),
          values.size());
    }
    float[] values = newValues();
    write(FloatBuffer.wrap(values), layout, steps.scale(), steps.mean(), steps.std());
    return Tensor.of(shape(layout), values);
  }

  /** Writes the values from index 0 of {@code to}, with no copy between. */
  public void writeTo(FloatBuffer to, Layout layout) {
    write(to, layout, 1, List.of(0.0), List.of(1.0));
  }

  private void write(
      FloatBuffer to, Layout layout, double scale, List<Double> means, List<Double> deviations) {
    int bands = raster.getNumBands();
    int width = raster.getWidth();
    int pixelStep = layout == Layout.CHW ? 1 : bands;
    int bandStep = layout == Layout.CHW ? width * raster.getHeight() : 1;
    int step = turn.columnStep() * pixelStep;
    float[] row = new float[width * bands];
    for (int y = 0; y < raster.getHeight(); y++) {
      raster.getPixels(0, y, width, 1, row);
      for (int band = 0; band < bands; band++) {
        double mean = means.get(band % means.size());
        double deviation = deviations.get(band % deviations.size());
        int at = (turn.origin() + y * turn.rowStep()) * pixelStep + band * bandStep;
        for (int from = band; from < row.length; from += bands, at += step) {
          to.put(at, (float) ((row[from] * scale - mean) / deviation));
        }
      }
    }
  }

  private float[] newValues() {
    Shape shape = shape(Layout.CHW);
    requireInput(
        shape.size() <= Integer.MAX_VALUE / Float.BYTES,
        "Cannot read the bands of the image: %s floats exceed 2 GB",
        shape);
    return new float[(int) shape.size()];
  }
}
