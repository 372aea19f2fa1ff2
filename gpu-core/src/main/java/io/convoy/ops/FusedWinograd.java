package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.kernels.Ints.roundUp;

import io.convoy.graph.Channels;
import io.convoy.kernels.Access;
import io.convoy.kernels.KernelSource;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Storage;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;

/** Winograd convolution in one launch, for CPUs: see {@code winograd_fused.cl}. */
final class FusedWinograd implements Method {

  private static final int BLOCK_BYTES = 256 << 10;

  // Every block streams all the weights, which must therefore stay in the shared cache.
  private static final long MAX_WEIGHT_BYTES = 12 << 20;

  private final WinogradTiling tiling;
  private final Epilogue epilogue;
  private final int lanes;
  private final int block;
  private final int workers;
  private final Packing packing;
  private final int patchPitch;
  private final int productPitch;
  private final KernelSource program;
  private final Kernel kernel;

  FusedWinograd(Context context, WinogradTiling tiling, Tile.Cpu tile, Epilogue epilogue) {
    this.tiling = tiling;
    this.epilogue = epilogue;
    // Sized for all sets, though one is in memory at a time: larger blocks were no faster.
    block = roundUp((int) Math.max(12, BLOCK_BYTES / tiling.bytesPerTile()), tile.m());
    workers = 4 * context.device().computeUnits();
    MatrixProduct.Weights weights = tiling.weights(tile);
    packing =
        new Packing(
            Kernels.preparation(),
            weights.sets(),
            1,
            weights.tapDepth(),
            weights.sets().columns(),
            false,
            tile.n(),
            1);
    patchPitch = tiling.pitchFor(packing.tapDepth());
    productPitch = tiling.pitchFor(packing.columns());
    int pitches = packing.tapDepth() | packing.columns() | tile.n();
    Access access = Access.widest(context.target(), pitches, Storage.FP32, Storage.FP32);
    lanes = access.lanes();
    program =
        Kernels.fusedWinograd(
            access, epilogue.kind(context.target()), tile, tiling.down(), tiling.across());
    kernel = context.kernel(program, "convolve");
  }

  static boolean suits(WinogradTiling tiling, Tile.Cpu tile) {
    Channels channels = tiling.problem().channels();
    int depth = Sets.of(channels, tile).inputs();
    return Math.min(channels.inputs(), channels.outputs()) > 4
        && 4L * tiling.points() * depth * channels.outputs() <= MAX_WEIGHT_BYTES;
  }

  @Override
  public int outputLanes() {
    return lanes;
  }

  @Override
  public Object weightsLayout() {
    return packing;
  }

  @Override
  public DeviceBuffer pack(Queue queue, DeviceBuffer matrix) {
    return tiling.transformAndPack(queue, program, matrix, packing);
  }

  @Override
  public long workspaceBytes(int rows) {
    return 4L * (patchPitch + productPitch) * workersFor(rows) * block;
  }

  @Override
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    queue.launch(
        kernel,
        new Grid(1, workersFor(operation.rows()), 1, 1),
        tiling
            .arguments(operation.input())
            .buffer(weights.packed())
            .ints(packing.sets().count() / tiling.points(), packing.panels())
            .ints(operation.rows() * tiling.tilesPerRow(), block)
            .region(operation.workspace())
            .ints(patchPitch, productPitch)
            .then(epilogue.arguments(operation, 0, weights)));
  }

  @Override
  public void close() {}

  private int workersFor(int rows) {
    return (int) Math.min(workers, ceilDiv((long) rows * tiling.tilesPerRow(), block));
  }
}
