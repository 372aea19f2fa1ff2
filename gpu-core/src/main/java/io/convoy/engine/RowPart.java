package io.convoy.engine;

import io.convoy.image.ImageDecoder;
import io.convoy.image.Pixels;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/** One input of a row, on its way into a {@link Batch}. */
public sealed interface RowPart {
  /** A tensor, whose elements {@code writer} puts straight into pinned memory. */
  record OfTensor(TensorType type, Consumer<ByteBuffer> writer) implements RowPart {}

  /**
   * An image file, which is decoded as the graph's preprocessing asks.
   *
   * @param content a slice of an array, which may be reused once the row has been added
   */
  record OfFile(ByteBuffer content, ImageDecoder decoder) implements RowPart {
    public OfFile(byte[] content, ImageDecoder decoder) {
      this(ByteBuffer.wrap(content), decoder);
    }

    /** Copies only a file that shares its array. */
    byte[] bytes() {
      byte[] array = content.array();
      int start = content.arrayOffset();
      return array.length == content.limit()
          ? array
          : Arrays.copyOfRange(array, start, start + content.limit());
    }
  }

  /** A decoded image. */
  record OfImage(Pixels pixels) implements RowPart {}
}
