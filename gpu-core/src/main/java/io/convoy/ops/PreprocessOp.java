package io.convoy.ops;

import io.convoy.image.Preprocessing;
import io.convoy.image.Resizing;
import io.convoy.kernels.Access;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Storage;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;

/** Turns rows that {@link Resizing} wrote into normalised tensors: see {@code preprocess.cl}. */
public final class PreprocessOp implements AutoCloseable {
  private final Kernel kernel;
  private final DeviceBuffer scaleAndShift;
  private final int height;
  private final int width;
  private final int channels;

  public PreprocessOp(Queue queue, Preprocessing steps, int height, int width, Storage output) {
    this.height = height;
    this.width = width;
    channels = steps.colours().count();
    kernel =
        queue
            .context()
            .kernel(
                Kernels.preprocess(new Access(queue.context().target(), 4, Storage.FP32, output)),
                "preprocess");
    scaleAndShift =
        queue.upload(
            Tensor.generate(
                    Shape.of(2, 4),
                    i ->
                        i % 4 >= channels
                            ? 0
                            : (i < 4 ? steps.scale() : -steps.mean().get(i % 4))
                                / steps.std().get(i % 4))
                .bytes());
  }

  public void run(
      Queue queue, Region input, DeviceBuffer starts, int firstStart, Region output, int rows) {
    queue.launch(
        kernel,
        Grid.covering((long) height * width, rows, 1),
        new Arguments()
            .region(input)
            .buffer(starts)
            .ints(firstStart)
            .region(output)
            .ints(height, width, channels)
            .buffer(scaleAndShift));
  }

  @Override
  public void close() {
    scaleAndShift.close();
  }
}
