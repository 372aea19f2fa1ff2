package io.convoy.tensor;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What a graph knows about one row of a value: its shape, and whether it is quantised. */
public record TensorType(Shape shape, @Nullable Quantization quantization) implements Serializable {
  public static TensorType floats(int... extents) {
    return new TensorType(Shape.of(extents), null);
  }

  public ElementType elementType() {
    return quantization == null ? ElementType.FLOAT32 : quantization.type();
  }

  /** The size of one row on the host. */
  public long bytes() {
    return Math.multiplyExact(shape.size(), elementType().bytes());
  }

  @Override
  public String toString() {
    return elementType() + " " + shape;
  }
}
