package io.convoy.graph.image;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.RowFormat;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;

/** What image steps ask of their inputs. */
final class Formats {
  private Formats() {}

  static RowFormat.Picture picture(RowFormat input) {
    requireInput(
        input instanceof RowFormat.Picture,
        "Invalid input: expected an image, not a tensor. to_image makes one");
    return (RowFormat.Picture) input;
  }

  /** The shape of a float tensor, as {@code [channels, height, width]}. */
  static Shape planes(RowFormat input) {
    requireInput(
        input instanceof RowFormat.OfTensor, "Invalid input: expected a tensor, not an image");
    TensorType type = ((RowFormat.OfTensor) input).type();
    requireInput(
        type.quantization() == null, "Invalid input: it is quantised. Call dequantize first");
    Shape shape = type.shape();
    requireInput(
        shape.rank() == 2 || shape.rank() == 3,
        "Invalid input shape %s: expected [channels, height, width] or [height, width]",
        shape);
    return shape.rank() == 2 ? shape.prepend(1) : shape;
  }
}
