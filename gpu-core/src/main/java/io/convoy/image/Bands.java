package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.tensor.ElementType;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.awt.image.Raster;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Every band of an image at its stored values, however many and however deep.
 *
 * @param samples {@code [height, width, bands]}
 */
@SuppressWarnings("ByteBufferBackingArray") // A tensor wraps a whole array.
public record Bands(Tensor samples) {
  static Bands of(Raster raster, int orientation) {
    float[] values = raster.getPixels(0, 0, raster.getWidth(), raster.getHeight(), (float[]) null);
    Tensor stored =
        Tensor.of(Shape.of(raster.getHeight(), raster.getWidth(), raster.getNumBands()), values);
    Orientation turn = new Orientation(orientation, raster.getHeight(), raster.getWidth());
    Shape shape = Shape.of(turn.uprightHeight(), turn.uprightWidth(), raster.getNumBands());
    return new Bands(
        Tensor.ofBytes(
            ElementType.FLOAT32,
            shape,
            ByteBuffer.wrap(turn.apply(stored.bytes().array(), 4 * raster.getNumBands()))));
  }

  /** Colours in the order of a file, red first. */
  public static Bands of(Pixels image) {
    PixelOrder order = image.order();
    int count = order.bytes();
    return new Bands(
        Tensor.generate(
            Shape.of(image.height(), image.width(), count),
            i ->
                Byte.toUnsignedInt(
                    image
                        .data()[i - i % count + (i % count < 3 ? order.offsetOf(i % count) : 3)])));
  }

  /** Scaled and shifted as {@code steps} say. */
  public Tensor normalized(Preprocessing steps, Layout layout) {
    Shape shape = samples.shape();
    int count = shape.extent(2);
    int pixels = shape.extent(0) * shape.extent(1);
    for (List<Double> values : List.of(steps.mean(), steps.std())) {
      requireInput(
          values.size() == 1 || values.size() == count,
          "Invalid image: it has %s bands, but preprocess has values for %s",
          count,
          values.size());
    }
    return Tensor.generate(
        layout.shape(count, shape.extent(0), shape.extent(1)),
        i -> {
          int band = layout == Layout.CHW ? i / pixels : i % count;
          double sample = samples.get(layout == Layout.CHW ? i % pixels * count + band : i);
          return (sample * steps.scale() - steps.mean().get(band % steps.mean().size()))
              / steps.std().get(band % steps.std().size());
        });
  }
}
