package io.convoy.ops;

import io.convoy.kernels.Access;
import io.convoy.kernels.KernelSource;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Operands;
import io.convoy.kernels.Storage;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Format;

/**
 * Winograd convolution in three launches: transforms the input's tiles, multiplies each point
 * across the channels, and transforms back.
 *
 * <p>The transforms magnify rounding errors about tenfold. So the intermediates and the product are
 * in fp32, whatever the precision.
 */
final class Winograd implements Method {
  private final WinogradTiling tiling;
  private final Format input;
  private final Format output;
  private final Access inputAccess;
  private final Access outputAccess;
  private final Epilogue epilogue;
  private final KernelSource inputProgram;
  private final Kernel transformInput;
  private final Kernel transformOutput;
  private final MatrixProduct product;

  Winograd(Context context, WinogradTiling tiling, Tile.Matrix tile, Epilogue epilogue) {
    this.tiling = tiling;
    this.epilogue = epilogue;
    Target target = context.target();
    input = tiling.problem().input(target);
    output = tiling.problem().output(target);

    // A whole tile of wide vectors would not fit in a GPU's registers.
    Access narrow = new Access(target, 4, input.storage(), output.storage());
    inputAccess = target.isCpu() && input.pitch() > 4 ? narrow.withLanes(8) : narrow;
    outputAccess = target.isCpu() && output.pitch() > 4 ? narrow.withLanes(8) : narrow;
    inputProgram =
        Kernels.winograd(inputAccess, epilogue.kind(target), tiling.down(), tiling.across());
    transformInput = context.kernel(inputProgram, "transform_input");
    transformOutput =
        context.kernel(
            Kernels.winograd(outputAccess, epilogue.kind(target), tiling.down(), tiling.across()),
            "transform_output");
    product =
        new MatrixProduct(
            context,
            tile,
            tiling.weights(tile),
            new MatrixProduct.Numbers(
                Storage.FP32, Operands.SPLIT_FP16, Storage.FP32, Epilogue.plainKind(target), true),
            false);
  }

  @Override
  public int outputLanes() {
    return outputAccess.lanes();
  }

  @Override
  public Object weightsLayout() {
    return product.packing();
  }

  @Override
  public DeviceBuffer pack(Queue queue, DeviceBuffer matrix) {
    return tiling.transformAndPack(queue, inputProgram, matrix, product.packing());
  }

  @Override
  public long workspaceBytes(int rows) {
    return Method.mostInChunk(
            tiling.target(), (long) rows * tiling.tilesPerRow(), tiling.bytesPerTile())
        * tiling.bytesPerTile();
  }

  @Override
  public void buildAhead() {
    product.buildAhead();
  }

  @Override
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    int tiles = operation.rows() * tiling.tilesPerRow();
    int chunk = Method.chunk(tiling.target(), tiles, tiling.bytesPerTile());
    Region patches = operation.workspace();
    Region products = patches.plus(4L * chunk * tiling.patchPitch());
    for (int first = 0; first < tiles; first += chunk) {
      int count = Math.min(chunk, tiles - first);
      queue.launch(
          transformInput,
          Grid.covering((long) count * input.pitch() / inputAccess.lanes()),
          tiling
              .arguments(operation.input())
              .ints(first, count)
              .region(patches)
              .ints(tiling.patchPitch()));
      product.run(
          queue,
          AddressTable.identity(patches, tiling.patchPitch(), product.packing().tapDepth()),
          weights.packed(),
          count,
          Epilogue.plainArguments(products, tiling.productPitch()));
      queue.launch(
          transformOutput,
          Grid.covering((long) count * output.pitch() / outputAccess.lanes()),
          tiling
              .arguments(operation.input())
              .ints(first, count)
              .region(products)
              .ints(tiling.productPitch())
              .then(epilogue.arguments(operation, 0, weights)));
    }
  }

  @Override
  public void close() {}
}
