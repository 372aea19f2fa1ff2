package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import java.util.Set;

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
    if (orientation < 2 || orientation > 8) {
      return this;
    }
    boolean swapsAxes = orientation >= 5;
    boolean reversesColumns = Set.of(2, 3, 7, 8).contains(orientation);
    boolean reversesRows = Set.of(3, 4, 6, 7).contains(orientation);
    int size = order.bytes();
    int columnStep = reversesColumns ? -size : size;
    int rowStep = (reversesRows ? -width : width) * size;
    int origin =
        ((reversesRows ? height - 1 : 0) * width + (reversesColumns ? width - 1 : 0)) * size;
    Pixels turned =
        new Pixels(
            swapsAxes ? width : height, swapsAxes ? height : width, order, new byte[data.length]);
    int to = 0;
    for (int y = 0; y < turned.height; y++) {
      int from = origin + y * (swapsAxes ? columnStep : rowStep);
      for (int x = 0; x < turned.width; x++, from += swapsAxes ? rowStep : columnStep) {
        for (int i = 0; i < size; i++) {
          turned.data[to++] = data[from + i];
        }
      }
    }
    return turned;
  }
}
