package io.convoy.engine;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.ops.Convolution;
import io.convoy.runtime.Device;
import io.convoy.runtime.Queue;
import java.util.List;

/**
 * A graph configured for rows of one format.
 *
 * @param bytesPerRow the size of the arena for one row
 */
record Plan(List<Step> steps, List<Convolution> convolutions, long bytesPerRow)
    implements AutoCloseable {
  // Keeps a launch's third dimension within every GPU's limit.
  private static final int MAX_ROWS = 32768;

  /** Enqueues some kernels. */
  interface Step {
    void run(Queue queue, Frame frame);
  }

  /** How many of the rows to run at a time. */
  int rowsAtOnce(Device device, int rows) {
    // A CPU gains nothing from tensors that outgrow its cache.
    long budget = device.isGpu() ? Math.min(1L << 30, device.memoryBytes() / 64) : 24 << 20;
    int most = (int) Math.max(1, Math.min(MAX_ROWS, budget / bytesPerRow));
    return ceilDiv(rows, ceilDiv(rows, most));
  }

  /** The arena, and after it the workspace. */
  long scratchBytes(int rows) {
    return bytesPerRow * rows
        + convolutions.stream()
            .mapToLong(convolution -> convolution.workspaceBytes(rows))
            .max()
            .orElse(0);
  }

  void run(Queue queue, Frame frame) {
    steps.forEach(step -> step.run(queue, frame));
  }

  @Override
  public void close() {
    convolutions.forEach(Convolution::close);
  }
}
