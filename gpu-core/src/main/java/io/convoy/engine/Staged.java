package io.convoy.engine;

import io.convoy.graph.Graph;
import io.convoy.image.Bands;
import io.convoy.image.Pixels;
import io.convoy.image.Preprocessing;
import io.convoy.image.Resizing;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** An input as it will lie in pinned memory. */
record Staged(RowFormat format, long bytes, Consumer<ByteBuffer> writer) {
  static Staged of(RowPart part, Graph graph) {
    if (part instanceof RowPart.OfTensor tensor) {
      return new Staged(
          new RowFormat.OfTensor(tensor.type()), tensor.type().bytes(), tensor.writer());
    }
    Preprocessing steps = graph.preprocessing();
    if (steps != null && steps.colours() == Preprocessing.Colours.UNCHANGED) {
      Bands bands =
          part instanceof RowPart.OfFile file
              ? file.decoder().decodeBands(file.content())
              : Bands.of(((RowPart.OfImage) part).pixels());
      Tensor values = bands.normalized(steps, graph.imageLayout());
      return of(
          new RowPart.OfTensor(new TensorType(values.shape(), null), to -> to.put(values.bytes())),
          graph);
    }
    Pixels image =
        part instanceof RowPart.OfFile file
            ? file.decoder().decode(file.content())
            : ((RowPart.OfImage) part).pixels();
    if (steps == null) {
      return new Staged(
          new RowFormat.OfImage(image.height(), image.width(), image.order()),
          image.data().length,
          to -> to.put(image.data()));
    }
    Resizing resizing = new Resizing(image, steps);
    return new Staged(
        new RowFormat.OfResized(resizing.height(), resizing.width()),
        resizing.bytes(),
        resizing::writeTo);
  }
}
