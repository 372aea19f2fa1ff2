package io.convoy.ops;

import io.convoy.kernels.Elementwise;
import io.convoy.kernels.Formula;
import io.convoy.kernels.StridedAccess.Order;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.DeviceException;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Strides;
import io.convoy.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies a formula over strided tensors, and may reduce the result along one axis. */
public final class MapOp implements AutoCloseable {
  /** Combines the values along an axis, where the output's extent is 1, by ADD or MAX. */
  public record Reduction(int axis, Elementwise combine) {}

  private final Walk walk;
  private final Kernel kernel;
  private final Order order;
  private final DeviceBuffer table;
  private final @Nullable DeviceBuffer constants;

  /** The operands have been broadcast to one shape. Padding lanes of the output become zero. */
  public MapOp(
      Queue queue,
      Formula formula,
      List<Float> constants,
      List<Strides> operands,
      Strides output,
      @Nullable Reduction reduction) {
    List<Integer> steps =
        operands.stream()
            .map(operand -> reduction == null ? 0 : operand.stride(reduction.axis))
            .toList();
    // Summing adjacent elements in vectors beats gathering a lane from each of several lines.
    boolean alongLines =
        reduction != null
            && output.channelAxis() == Strides.NO_AXIS
            && operands.get(0).shape().extent(reduction.axis) >= 8
            && steps.contains(1)
            && steps.stream().allMatch(step -> step == 0 || step == 1);
    walk =
        new Walk(
            queue.context().target(),
            alongLines ? output.broadcast(operands.get(0).shape()) : output,
            operands,
            List.of(),
            operand -> IntStream.of(alongLines ? 0 : steps.get(operand)));
    boolean inSteps = reduction != null && queue.context().target().isCpu();
    order = alongLines ? Order.BY_LINE : inSteps ? Order.BY_STEP : Order.BY_VECTOR;
    kernel =
        queue
            .context()
            .kernel(
                walk.access().map(formula, reduction == null ? null : reduction.combine, order),
                "map");
    table =
        queue.upload(
            walk.table(
                reduction == null ? 1 : operands.get(0).shape().extent(reduction.axis), steps));
    try {
      this.constants = constants.isEmpty() ? null : queue.upload(Tensor.of(constants).bytes());
    } catch (DeviceException e) {
      table.close();
      throw e;
    }
  }

  /** Regions are where each tensor's first element is. */
  public void run(Queue queue, List<Region> operands, Region output, int rows) {
    Arguments arguments = new Arguments().buffer(constants);
    for (int i = 0; i < Formula.MAX_OPERANDS; i++) {
      arguments.region(i < operands.size() ? operands.get(i) : table.start());
    }
    walk.launch(queue, kernel, order.items(), table, rows, output, arguments);
  }

  @Override
  public void close() {
    try (constants) {
      table.close();
    }
  }
}
