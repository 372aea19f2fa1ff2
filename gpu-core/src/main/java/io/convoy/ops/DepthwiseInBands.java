package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.graph.Window;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Context;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import java.util.Optional;

/** The fused pair for CPUs: see {@code depthwise_fused.cl}. */
final class DepthwiseInBands implements FusedDepthwise {
  private static final int BAND_BYTES = 192 << 10;

  // A tensor this small stays in the cache anyway, and its few pixels fill tiles badly.
  private static final int LEAST_PIXELS = 128;

  private final Indirect first;
  private final Depthwise second;
  private final Packing packing;
  private final Kernel kernel;
  private final int workers;
  private final int bandLines;
  private final int bandPixels;
  private final int tasksPerRow;

  private DepthwiseInBands(Context context, Indirect first, Depthwise second, ConvProblem problem) {
    this.first = first;
    this.second = second;
    packing = first.product().packing();
    kernel =
        context.kernel(Kernels.fusedDepthwise(first.product().core(), second.source()), "convolve");
    workers = 8 * context.device().computeUnits();
    Window.Placed y = problem.y();
    int fitting = BAND_BYTES / (4 * packing.panelWidth()) / problem.width();
    Kernels.Sweep down = Depthwise.sweepOf(y);
    int mostLines = Math.max(2 * down.under(1), fitting / y.stride());
    bandLines = ceilDiv(y.output(), ceilDiv(y.output(), mostLines));
    bandPixels = Math.min(y.input(), down.under(bandLines)) * problem.width();
    tasksPerRow = ceilDiv(y.output(), bandLines) * packing.panels();
  }

  static Optional<FusedDepthwise> of(
      Context context, Indirect first, Depthwise second, ConvProblem problem) {
    int pixels = first.problem().outputPixels();
    // The table of integer multipliers is laid out by lanes.
    boolean suits =
        first.product().core().tile() instanceof Tile.Cpu
            && first.problem().channels().groups() == 1
            && pixels == problem.height() * problem.width()
            && pixels >= LEAST_PIXELS
            && (problem.arithmetic() != Arithmetic.INT8
                || first.outputLanes() == second.outputLanes());
    return suits
        ? Optional.of(new DepthwiseInBands(context, first, second, problem))
        : Optional.empty();
  }

  @Override
  public long workspaceBytes(int rows) {
    return 4L * workersFor(rows) * bandPixels * packing.panelWidth();
  }

  @Override
  public void run(
      Queue queue,
      PreparedWeights firstWeights,
      PreparedWeights secondWeights,
      Operation operation) {
    queue.launch(
        kernel,
        new Grid(1, workersFor(operation.rows()), 1, 1),
        first
            .gather(operation)
            .buffer(firstWeights.packed())
            .ints(packing.panels(), packing.steps())
            .then(first.epilogue().constants(firstWeights))
            .region(operation.workspace())
            .ints(bandLines, bandPixels)
            .then(second.sweep(secondWeights, operation)));
  }

  private int workersFor(int rows) {
    return (int) Math.min(workers, (long) rows * tasksPerRow);
  }
}
