package io.convoy.engine;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.Graph;
import io.convoy.image.PixelOrder;
import io.convoy.ops.Plain;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Layout;
import io.convoy.tensor.TensorType;

/** What one input row holds. Rows of equal format run together. */
public sealed interface RowFormat {
  /** The row as a graph sees it; an image takes the graph's {@link Graph#imageLayout}. */
  TensorType type(Layout imageLayout);

  long bytes();

  /** A row-major tensor. */
  record OfTensor(TensorType type) implements RowFormat {
    public OfTensor {
      requireInput(
          type.shape().extents().stream().allMatch(extent -> extent > 0),
          "Invalid input shape %s: every extent must be positive",
          type.shape().extents());
    }

    @Override
    public TensorType type(Layout imageLayout) {
      return type;
    }

    @Override
    public long bytes() {
      return type.bytes();
    }
  }

  /** An 8-bit image, which a graph sees as RGB from 0 to 255. */
  record OfImage(int height, int width, PixelOrder order) implements RowFormat {
    @Override
    public TensorType type(Layout imageLayout) {
      return new TensorType(imageLayout.shape(3, height, width), null);
    }

    @Override
    public long bytes() {
      return (long) height * width * order.bytes();
    }

    Plain plain() {
      return new Plain(
          ElementType.UINT8,
          order.bytes(),
          order.offsetOf(1) - order.offsetOf(0),
          order.offsetOf(0),
          0);
    }
  }
}
