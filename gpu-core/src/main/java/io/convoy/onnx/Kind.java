package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;

import io.convoy.tensor.ElementType;
import java.util.Locale;

/**
 * ONNX's element types, as far as Convoy tells them apart. The device holds all of them as floats.
 */
enum Kind {
  FLOAT,
  HALF,
  INTEGER,
  BOOLEAN,
  UINT8,
  INT8;

  /** From the numbers of {@code TensorProto.DataType}. */
  static Kind of(int code) {
    return switch (code) {
      case 1, 11 -> FLOAT;
      case 10 -> HALF;
      case 6, 7 -> INTEGER;
      case 9 -> BOOLEAN;
      case 2 -> UINT8;
      case 3 -> INT8;
      default ->
          throw new IllegalArgumentException(
              "element type "
                  + code
                  + " is not float, float16, double, uint8, int8, int32, int64 or bool");
    };
  }

  boolean isFloat() {
    return this == FLOAT || this == HALF;
  }

  ElementType asBytes() {
    require(this == UINT8 || this == INT8, "quantised values must be uint8 or int8, not %s", this);
    return this == UINT8 ? ElementType.UINT8 : ElementType.INT8;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
