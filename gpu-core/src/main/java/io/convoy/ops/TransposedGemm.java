package io.convoy.ops;

import io.convoy.kernels.Access;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Storage;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Format;

/**
 * Transposed convolution as a product of each input pixel with every tap, then a sum of what lands
 * on each output pixel. Unlike the indirect form, it multiplies no zeros when the stride exceeds 1.
 */
final class TransposedGemm implements ProductMethod {
  private final Target target;
  private final Format input;
  private final Format output;
  private final Sets sets;
  private final int spreadPitch;
  private final Access access;
  private final Epilogue epilogue;
  private final Kernel toImage;
  private final MatrixProduct product;
  private final AddressTable table;

  TransposedGemm(Queue queue, ConvProblem problem, Tile.Matrix tile, Epilogue epilogue) {
    this.epilogue = epilogue;
    target = queue.context().target();
    input = problem.input(target);
    output = problem.output(target);
    sets = Sets.of(problem.channels(), tile);
    int taps = problem.window().taps();
    spreadPitch = sets.count() * taps * sets.columns();
    access = Access.widest(target, sets.columns(), Storage.FP32, output.storage());
    toImage =
        queue
            .context()
            .kernel(Kernels.columnsToImage(access, epilogue.kind(target)), "columns_to_image");
    product =
        new MatrixProduct(
            queue.context(),
            tile,
            new MatrixProduct.Weights(sets, taps, sets.depth(target), true),
            MatrixProduct.Numbers.of(problem, target, Storage.FP32, Epilogue.plainKind(target)),
            false);
    table = new AddressTable(queue, problem);
  }

  @Override
  public MatrixProduct product() {
    return product;
  }

  @Override
  public long workspaceBytes(int rows) {
    return Method.mostInChunk(target, rows, bytesPerRow()) * bytesPerRow();
  }

  @Override
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    int chunk = Method.chunk(target, operation.rows(), bytesPerRow());
    for (int first = 0; first < operation.rows(); first += chunk) {
      int rows = Math.min(chunk, operation.rows() - first);
      product.run(
          queue,
          AddressTable.identity(
              operation.input().plus(first * input.bytes()), input.stride(), sets.depth(target)),
          weights.packed(),
          rows * input.pixels(),
          Epilogue.plainArguments(operation.workspace(), spreadPitch));
      int pixels = rows * output.pixels();
      queue.launch(
          toImage,
          Grid.covering((long) pixels * sets.columns() / access.lanes(), sets.count(), 1),
          table
              .gather(operation.workspace(), spreadPitch, sets.columns())
              .ints(pixels)
              .then(epilogue.arguments(operation, (long) first * output.pixels(), weights)));
    }
  }

  @Override
  public void close() {
    table.close();
  }

  private long bytesPerRow() {
    return 4L * input.pixels() * spreadPitch;
  }
}
