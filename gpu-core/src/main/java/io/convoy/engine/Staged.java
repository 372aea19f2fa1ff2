package io.convoy.engine;

import io.convoy.image.Pixels;
import io.convoy.image.Preprocessing;
import io.convoy.image.Resizing;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An input as it will lie in pinned memory. */
record Staged(RowFormat format, long bytes, Consumer<ByteBuffer> writer) {
  static Staged of(RowPart part, @Nullable Preprocessing preprocessing) {
    if (part instanceof RowPart.OfTensor tensor) {
      return new Staged(
          new RowFormat.OfTensor(tensor.type()), tensor.type().bytes(), tensor.writer());
    }
    Pixels image = ((RowPart.OfImage) part).pixels();
    if (preprocessing == null) {
      return new Staged(
          new RowFormat.OfImage(image.height(), image.width(), image.order()),
          image.data().length,
          to -> to.put(image.data()));
    }
    Resizing resizing = new Resizing(image, preprocessing);
    return new Staged(
        new RowFormat.OfResized(resizing.height(), resizing.width()),
        resizing.bytes(),
        resizing::writeTo);
  }
}
