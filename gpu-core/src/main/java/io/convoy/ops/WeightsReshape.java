package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Channels;
import io.convoy.graph.Window;
import io.convoy.kernels.Kernels;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/** Turns filters into the columns of matrices, on the device. */
public final class WeightsReshape {
  private WeightsReshape() {}

  /**
   * The shape of the result: {@code [sets, K, filters]}, with one more row for a bias.
   *
   * @param weights {@code [filters, ...]} of rank 4, whose groups become the sets; or {@code [sets,
   *     filters, ...]} of rank 5. K runs over a filter's elements in their own order.
   * @param bias {@code [filters]}, or {@code [sets, filters]} for weights of rank 5
   */
  public static Shape outputShape(Shape weights, @Nullable Shape bias, int groups) {
    int rank = weights.rank();
    require(
        (rank == 4 || rank == 5) && weights.size() > 0,
        "Invalid weights %s: expected 4 or 5 positive extents",
        weights);
    require(
        rank == 4 ? groups >= 1 && weights.extent(0) % groups == 0 : groups == 1,
        "Invalid groups %s: it must divide the filters of weights %s, and be 1 for rank 5",
        groups,
        weights);
    Shape filters = new Shape(weights.extents().subList(0, rank - 3));
    require(
        bias == null || bias.equals(filters),
        "Invalid bias %s: expected %s",
        String.valueOf(bias),
        filters);
    int sets = rank == 5 ? weights.extent(0) : groups;
    return Shape.of(
        sets,
        (int) (weights.size() / filters.size()) + (bias == null ? 0 : 1),
        (int) filters.size() / sets);
  }

  /**
   * Enqueues the reshape into a new fp32 buffer of {@link #outputShape}, which the caller closes.
   */
  public static DeviceBuffer run(Queue queue, Tensor weights, @Nullable Tensor bias, int groups) {
    Shape shape = outputShape(weights.shape(), bias == null ? null : bias.shape(), groups);
    int depth = shape.extent(1) - (bias == null ? 0 : 1);
    return reshape(queue, weights, bias, shape, new Arguments().ints(depth, 1, depth, 1));
  }

  /** {@code [groups][tap][input][output]}, the order in which the device keeps activations. */
  static DeviceBuffer forConvolution(
      Queue queue, Tensor weights, Window window, Channels channels) {
    int taps = window.taps();
    int inputs = channels.inputsPerGroup();
    int outputs = channels.outputsPerGroup();
    Arguments order =
        new Arguments()
            .ints(inputs, taps)
            .ints(
                window.transposed()
                    ? new int[] {taps, outputs * taps}
                    : new int[] {inputs * taps, taps});
    return reshape(
        queue, weights, null, Shape.of(channels.groups(), taps * inputs, outputs), order);
  }

  /** {@code order} is channels, taps, and the source's strides for a filter and for a channel. */
  private static DeviceBuffer reshape(
      Queue queue, Tensor weights, @Nullable Tensor bias, Shape shape, Arguments order) {
    Kernel kernel = queue.context().kernel(Kernels.preparation(), "reshape_to_columns");
    try (DeviceBuffer source = queue.upload(weights.toFloat32().bytes());
        DeviceBuffer biasRow = bias == null ? null : queue.upload(bias.toFloat32().bytes())) {
      return queue.produce(
          4 * shape.size(),
          kernel,
          Grid.covering(
              (long) shape.extent(1) * ceilDiv(shape.extent(2), Kernels.SPAN), shape.extent(0), 1),
          new Arguments().buffer(source).buffer(biasRow).ints(shape.extent(2)).then(order));
    }
  }
}
