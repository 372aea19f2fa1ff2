package io.convoy.graph;

import io.convoy.image.PixelOrder;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;

/** What one input or result of a row holds. Before any row is seen, extents may be unknown. */
public sealed interface RowFormat {
  long bytes();

  /** A row-major tensor. */
  record OfTensor(TensorType type) implements RowFormat {
    @Override
    public long bytes() {
      return type.bytes();
    }

    @Override
    public String toString() {
      return type.toString();
    }
  }

  /** Pixels, row by row from the top, with their channels side by side. */
  sealed interface Picture extends RowFormat {
    int height();

    int width();

    int channels();
  }

  /** An 8-bit image. */
  record OfImage(int height, int width, PixelOrder order) implements Picture {
    /** All that is known of an image before it is read. */
    public static final OfImage ANY = new OfImage(Shape.UNKNOWN, Shape.UNKNOWN, PixelOrder.BGR);

    @Override
    public int channels() {
      return order.bytes();
    }

    @Override
    public long bytes() {
      return (long) height * width * channels();
    }

    @Override
    public String toString() {
      return "image " + Shape.of(height, width, channels());
    }
  }

  /**
   * A file's bands at their stored values, as floats.
   *
   * @param opaque the value of full alpha
   */
  record OfBands(int height, int width, int channels, float opaque) implements Picture {
    @Override
    public long bytes() {
      return 4L * height * width * channels;
    }

    @Override
    public String toString() {
      return "bands " + Shape.of(height, width, channels);
    }
  }
}
