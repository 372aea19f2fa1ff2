package io.convoy.ops;

import static io.convoy.kernels.Ints.roundUp;

import io.convoy.kernels.Access;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Format;

/** GEMM convolution: copies each window into a row of a column buffer, and multiplies that. */
final class Gemm implements ProductMethod {
  private final Target target;
  private final Format input;
  private final Format output;
  private final Sets sets;
  private final int setWidth;
  private final Access access;
  private final Epilogue epilogue;
  private final Kernel toColumns;
  private final MatrixProduct product;
  private final AddressTable table;

  Gemm(Queue queue, ConvProblem problem, Tile.Matrix tile, Epilogue epilogue) {
    this.epilogue = epilogue;
    target = queue.context().target();
    input = problem.input(target);
    output = problem.output(target);
    sets = Sets.of(problem.channels(), tile);
    int taps = problem.window().taps();
    setWidth = roundUp(taps * sets.inputs(), 8);
    access = Access.widest(target, setWidth, input.storage(), input.storage());
    toColumns =
        queue.context().kernel(Kernels.imageToColumns(access, sets.inputs()), "image_to_columns");
    product =
        new MatrixProduct(
            queue.context(),
            tile,
            new MatrixProduct.Weights(sets, taps, sets.inputs(), false),
            MatrixProduct.Numbers.of(problem, target, output.storage(), epilogue.kind(target)),
            false);
    table = new AddressTable(queue, problem);
  }

  @Override
  public MatrixProduct product() {
    return product;
  }

  @Override
  public long workspaceBytes(int rows) {
    return Method.mostInChunk(target, (long) rows * output.pixels(), bytesPerWindow())
        * bytesPerWindow();
  }

  @Override
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    int pixels = operation.rows() * output.pixels();
    int chunk = Method.chunk(target, pixels, bytesPerWindow());
    int depth = target.isCpu() ? product.packing().steps() : setWidth;
    for (int first = 0; first < pixels; first += chunk) {
      int count = Math.min(chunk, pixels - first);
      queue.launch(
          toColumns,
          Grid.covering((long) count * setWidth / access.lanes(), sets.count(), 1),
          table
              .gather(operation.input(), input.stride(), sets.inputs())
              .region(operation.workspace())
              .ints(first, count, setWidth));
      product.run(
          queue,
          AddressTable.identity(operation.workspace(), sets.count() * setWidth, depth),
          weights.packed(),
          count,
          epilogue.arguments(operation, first, weights));
    }
  }

  @Override
  public void close() {
    table.close();
  }

  private long bytesPerWindow() {
    return (long) sets.count() * setWidth * input.storage().bytes();
  }
}
