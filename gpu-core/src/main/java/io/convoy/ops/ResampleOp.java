package io.convoy.ops;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Sampling;
import io.convoy.kernels.Kernels;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.DeviceException;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Strides;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Pools, resizes, pads or gathers along one or two axes: see {@code resample.cl}. */
public final class ResampleOp implements AutoCloseable {
  private final Walk walk;
  private final Kernel kernel;
  private final List<DeviceBuffer> buffers = new ArrayList<>();
  private final Arguments tables;

  /** The output's channel axis, if it has one, is none of the resampled axes. */
  public ResampleOp(Queue queue, Node.Resample node, Strides input, Strides output) {
    List<Integer> axes = node.samplings().stream().map(Sampling::axis).toList();
    List<Integer> others =
        IntStream.range(0, output.shape().rank())
            .mapToObj(axis -> axes.contains(axis) ? 0 : input.stride(axis))
            .toList();
    Strides operand =
        new Strides(
            output.shape(),
            others,
            input.offset(),
            input.rowStride(),
            Strides.NO_AXIS,
            input.storage());
    walk =
        new Walk(
            queue.context().target(),
            output,
            List.of(operand),
            axes,
            number -> axes.stream().mapToInt(input::stride));
    kernel = queue.context().kernel(walk.access().resample(node.combine()), "resample");
    upload(queue, walk.table(1, List.of()));
    tables = new Arguments().floats(node.fill());
    for (Sampling sampling : node.samplings()) {
      tables
          .buffer(upload(queue, taps(sampling, input.stride(sampling.axis()))))
          .ints(walk.dimensionOf(sampling.axis()), sampling.mostTaps());
    }
    if (axes.size() == 1) {
      tables.buffer(upload(queue, taps(Sampling.picking(0, 1, position -> 0), 0))).ints(0, 1);
    }
  }

  public void run(Queue queue, Region input, Region output, int rows) {
    walk.launch(
        queue,
        kernel,
        Kernels.ITEMS,
        buffers.get(0),
        rows,
        output,
        new Arguments().region(input).then(tables));
  }

  @Override
  public void close() {
    buffers.forEach(DeviceBuffer::close);
  }

  private DeviceBuffer upload(Queue queue, ByteBuffer bytes) {
    try {
      buffers.add(queue.upload(bytes));
    } catch (DeviceException e) {
      close();
      throw e;
    }
    return buffers.get(buffers.size() - 1);
  }

  private static ByteBuffer taps(Sampling sampling, int stride) {
    int most = sampling.mostTaps();
    ByteBuffer table =
        ByteBuffer.allocate(8 * most * sampling.taps().size()).order(ByteOrder.LITTLE_ENDIAN);
    for (List<Sampling.Tap> taps : sampling.taps()) {
      for (int i = 0; i < most; i++) {
        table
            .putInt(i < taps.size() ? taps.get(i).index() * stride : Integer.MIN_VALUE)
            .putFloat(i < taps.size() ? (float) taps.get(i).weight() : 0);
      }
    }
    return table.flip();
  }
}
