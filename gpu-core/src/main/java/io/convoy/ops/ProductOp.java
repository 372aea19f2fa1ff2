package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.kernels.StridedAccess.ProductTile;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Strides;
import java.util.List;
import java.util.stream.IntStream;

/** Multiplies two stacks of matrices that are not weights: see {@code varying_product.cl}. */
public final class ProductOp implements AutoCloseable {
  private final ProductTile tile;
  private final Walk walk;
  private final Kernel kernel;
  private final Arguments sizes;
  private final DeviceBuffer table;

  /** All have one rank. The last axis is the channel axis of {@code right} and of the output. */
  public ProductOp(Queue queue, Strides left, Strides right, Strides output) {
    int across = output.shape().rank() - 1;
    int down = across - 1;
    int height = output.shape().extent(down);
    tile = ProductTile.of(queue.context().target());
    int count = ceilDiv(height, tile.rows());
    Strides blocks = output.sliced(down, 0, tile.rows(), count);
    Shape shape = blocks.shape();
    walk =
        new Walk(
            queue.context().target(),
            blocks,
            List.of(
                left.sliced(down, 0, tile.rows(), count).sliced(across, 0, 1, 1).broadcast(shape),
                right.sliced(down, 0, 1, 1).broadcast(shape)),
            List.of(down),
            operand -> IntStream.of(right.stride(down)));
    kernel = queue.context().kernel(walk.access().product(tile), "multiply");
    sizes =
        new Arguments()
            .ints(walk.dimensionOf(down), height, output.stride(down), left.stride(down));
    table =
        queue.upload(
            walk.table(
                left.shape().extent(across), List.of(left.stride(across), right.stride(down))));
  }

  public void run(Queue queue, Region left, Region right, Region output, int rows) {
    Arguments arguments = new Arguments().region(left).region(right).then(sizes);
    walk.launch(queue, kernel, tile.items(), table, rows, output, arguments);
  }

  @Override
  public void close() {
    table.close();
  }
}
