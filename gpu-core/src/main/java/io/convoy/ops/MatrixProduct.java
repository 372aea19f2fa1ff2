package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.kernels.Access;
import io.convoy.kernels.EpilogueKind;
import io.convoy.kernels.MatrixCore;
import io.convoy.kernels.Operands;
import io.convoy.kernels.Storage;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;

/** Launches the matrix core over weights of one layout. */
final class MatrixProduct {
  // An fp32 sum this long still meets the tolerance without being split.
  private static final int LONGEST_PLAIN_SUM = 16384;

  // What stays in a core's cache from one block of rows to the next.
  private static final int CACHED_WEIGHT_BYTES = 128 << 10;

  private final MatrixCore core;
  private final Packing packing;
  private final Kernel kernel;
  private final int computeUnits;

  /**
   * The right operand, as in {@link Packing}.
   *
   * @param tapDepth rows for each tap, of which any beyond the set's inputs are zero
   */
  record Weights(Sets sets, int taps, int tapDepth, boolean tapsAcross) {}

  /**
   * What the product reads, computes with and writes.
   *
   * @param delicate whether later steps magnify the product's rounding errors
   */
  record Numbers(
      Storage input, Operands operands, Storage output, EpilogueKind epilogue, boolean delicate) {
    static Numbers of(ConvProblem problem, Target target, Storage output, EpilogueKind epilogue) {
      return new Numbers(
          problem.arithmetic().storage(target),
          problem.arithmetic().operands(),
          output,
          epilogue,
          false);
    }
  }

  MatrixProduct(
      Context context, Tile.Matrix tile, Weights weights, Numbers numbers, boolean gathers) {
    int columns = weights.sets().columns();
    Access access = Access.widest(context.target(), columns, numbers.input(), numbers.output());
    boolean partialSums =
        numbers.epilogue().isInteger()
            || (tile instanceof Tile.TensorCore
                ? numbers.operands() == Operands.SPLIT_FP16
                : numbers.delicate() || weights.taps() * weights.tapDepth() > LONGEST_PLAIN_SUM);
    core =
        new MatrixCore(
            tile,
            access.withLanes(
                Math.min(access.lanes(), tile instanceof Tile.Portable ? 4 : tile.n())),
            numbers.epilogue(),
            numbers.operands(),
            gathers,
            partialSums,
            narrowDepth(tile, weights, gathers));
    packing =
        new Packing(
            core.packer(),
            weights.sets(),
            weights.taps(),
            weights.tapDepth(),
            columns,
            weights.tapsAcross(),
            tile.n(),
            core.stepLength());
    kernel = context.deferredKernel(core.product(), "multiply");
    computeUnits = context.device().computeUnits();
  }

  Packing packing() {
    return packing;
  }

  MatrixCore core() {
    return core;
  }

  int outputLanes() {
    return core.access().lanes();
  }

  void buildAhead() {
    kernel.buildAhead();
  }

  void run(Queue queue, Arguments gather, DeviceBuffer weights, int rows, Arguments epilogue) {
    gather
        .buffer(weights)
        .ints(rows, packing.columns(), packing.sets().count(), packing.panels(), packing.steps())
        .then(epilogue);
    queue.launch(kernel, grid(rows), gather);
  }

  /** A CPU sums narrow taps with no partial sums, so they must be few enough to stay exact. */
  private static int narrowDepth(Tile.Matrix tile, Weights weights, boolean gathers) {
    int depth = weights.tapDepth();
    boolean narrow =
        tile instanceof Tile.Cpu
            ? gathers
                && weights.sets().channels().inputs() == depth
                && depth <= 4
                && weights.taps() * depth <= 256
            : depth == 4;
    return narrow ? depth : 0;
  }

  private Grid grid(int rows) {
    int sets = packing.sets().count();
    if (core.tile() instanceof Tile.Cpu cpu) {
      long setBytes = 4L * packing.steps() * packing.panels() * packing.panelWidth();
      int cachedSets = (int) Math.max(1, CACHED_WEIGHT_BYTES / setBytes);
      return inBlocks(ceilDiv(rows, cpu.blockRows()), 16, packing.panels(), cachedSets);
    }
    if (core.tile() instanceof Tile.Sparse sparse) {
      // Fewer runs, because the panels of one share the search for zeros.
      return inBlocks(ceilDiv(rows, sparse.m()), 8, Tile.Sparse.PANELS, 1);
    }
    int items =
        core.tile() instanceof Tile.TensorCore tensor
            ? 32 * tensor.warps()
            : ((Tile.Portable) core.tile()).items();
    return new Grid(items, (long) ceilDiv(rows, core.tile().m()) * packing.panels(), sets, 1);
  }

  /** A CPU's sets and panels are split only as far as it takes to keep every core busy. */
  private Grid inBlocks(int blocks, int itemsPerCore, int mostPanels, int mostSets) {
    int wanted = ceilDiv(itemsPerCore * computeUnits, blocks);
    int shares = parts(packing.sets().count(), wanted, mostSets);
    return new Grid(
        1, blocks, parts(packing.panels(), ceilDiv(wanted, shares), mostPanels), shares);
  }

  private static int parts(int count, int wanted, int mostInPart) {
    return Math.max(Math.min(count, wanted), ceilDiv(count, mostInPart));
  }
}
