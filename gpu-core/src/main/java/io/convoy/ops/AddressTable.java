package io.convoy.ops;

import io.convoy.graph.Window;
import io.convoy.kernels.Kernels;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Format;
import java.util.List;

/** Which input pixel each tap of each output pixel reads: see {@code address_table.cl}. */
final class AddressTable implements AutoCloseable {
  private final Window.Placed y;
  private final Window.Placed x;
  private final DeviceBuffer entries;

  AddressTable(Queue queue, ConvProblem problem) {
    y = problem.y();
    x = problem.x();
    int length =
        Math.toIntExact(
            (long) y.output() * y.kernel()
                + (long) x.output() * x.kernel()
                + Format.pitchOf(problem.channels().inputs()));
    Arguments arguments = new Arguments().ints(length, problem.window().transposed() ? 1 : 0);
    for (Window.Placed axis : List.of(y, x)) {
      arguments.ints(
          axis.input(),
          axis.output(),
          axis.kernel(),
          axis.stride(),
          axis.dilation(),
          axis.padBefore());
    }
    entries =
        queue.produce(
            4L * length,
            queue.context().kernel(Kernels.preparation(), "fill_address_table"),
            Grid.covering(length),
            arguments);
  }

  /** The {@code GATHER_PARAMETERS} of {@code gather.cl}. */
  Arguments gather(Region input, int pitch, int depth) {
    return new Arguments()
        .region(input)
        .ints(pitch, y.input() * x.input())
        .buffer(entries)
        .ints(y.output(), x.output(), y.kernel(), x.kernel(), depth);
  }

  /** The same for a matrix that needs no table, because each row is one pixel. */
  static Arguments identity(Region input, int pitch, int depth) {
    return new Arguments().region(input).ints(pitch, 1).buffer(null).ints(1, 1, 1, 1, depth);
  }

  @Override
  public void close() {
    entries.close();
  }
}
