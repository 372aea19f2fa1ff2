package io.convoy.engine;

import io.convoy.graph.Pipeline;
import io.convoy.graph.RowFormat;
import io.convoy.image.Pixels;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Takes an image that is too large to go to the device whole through in strips. Each has enough
 * lines of its neighbours for the result to be the same.
 *
 * @param reach as in {@link Pipeline#reach}
 */
record Strips(Pixels image, Route route, int reach) {
  /** The result is on the heap. */
  Batch.Result run(Batch batch, long deviceBytes) {
    RowFormat format = route.results().get(0);
    int planes = format instanceof RowFormat.OfTensor tensor ? tensor.type().shape().extent(0) : 1;
    int height = image.height();
    int inputLine = image.data().length / height;
    int resultLine = (int) (format.bytes() / planes / height);
    int step =
        (int) Math.max(2L * reach + 1, deviceBytes * height / route.deviceBytes() - 2L * reach - 1);

    ByteBuffer whole = ByteBuffer.allocate((int) format.bytes()).order(ByteOrder.LITTLE_ENDIAN);
    for (int first = 0; first < height; first += step) {
      int count = Math.min(step, height - first);
      int top = Math.max(0, first - reach);
      int lines = Math.min(height, first + count + reach) - top;
      batch.clear();
      batch.stage(
          List.of(
              new Staged(
                  new RowFormat.OfImage(lines, image.width(), image.order()),
                  to -> to.put(image.data(), top * inputLine, lines * inputLine))));
      batch.start();
      ByteBuffer strip = batch.results(0).get(0).data();
      for (int plane = 0; plane < planes; plane++) {
        whole.put(
            (plane * height + first) * resultLine,
            strip,
            (plane * lines + first - top) * resultLine,
            count * resultLine);
      }
    }
    return new Batch.Result(format, whole);
  }
}
