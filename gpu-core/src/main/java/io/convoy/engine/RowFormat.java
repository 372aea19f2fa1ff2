package io.convoy.engine;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.Graph;
import io.convoy.image.PixelOrder;
import io.convoy.ops.Plain;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.TensorType;

/** What one input of a row holds. Rows of equal formats run together. */
public sealed interface RowFormat {
  /** The input as a graph's first operator sees it. */
  TensorType type(Graph graph);

  /** A row-major tensor. */
  record OfTensor(TensorType type) implements RowFormat {
    public OfTensor {
      requireInput(
          type.shape().extents().stream().allMatch(extent -> extent > 0),
          "Invalid input shape %s: every extent must be positive",
          type.shape().extents());
    }

    @Override
    public TensorType type(Graph graph) {
      return type;
    }
  }

  /** An 8-bit image, which a graph sees as RGB from 0 to 255. */
  record OfImage(int height, int width, PixelOrder order) implements RowFormat {
    @Override
    public TensorType type(Graph graph) {
      return graph.imageType(height, width);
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

  /** An image of any size, which the graph's preprocessing brings to this one. */
  record OfResized(int height, int width) implements RowFormat {
    @Override
    public TensorType type(Graph graph) {
      return graph.imageType(height, width);
    }
  }
}
