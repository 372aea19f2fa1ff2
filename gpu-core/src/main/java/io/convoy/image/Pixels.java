package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

/** An 8-bit image, row by row from the top. */
@SuppressWarnings("ArrayRecordComponent") // Images are too large to copy defensively.
public record Pixels(int height, int width, PixelOrder order, byte[] data) {
  public Pixels {
    requireInput(
        height > 0 && width > 0 && (long) height * width * order.bytes() == data.length,
        "Invalid image: %s bytes do not make %s x %s pixels of %s channel(s)",
        data.length,
        height,
        width,
        order.bytes());
  }

  /** The picture as it is meant to be seen, given its EXIF orientation. */
  Pixels oriented(int orientation) {
    Orientation turn = new Orientation(orientation, height, width);
    return new Pixels(
        turn.uprightHeight(), turn.uprightWidth(), order, turn.apply(data, order.bytes()));
  }
}
