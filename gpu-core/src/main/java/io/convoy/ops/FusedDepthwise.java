package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.kernels.Ints.roundUp;

import io.convoy.graph.Window;
import io.convoy.kernels.EpilogueKind;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Target;
import io.convoy.runtime.Context;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import java.util.Optional;

/**
 * A convolution and the depthwise one that alone reads it, in one launch for CPUs: see {@code
 * depthwise_fused.cl}. It uses their tables and weights, and gives the same bits as they do.
 */
public final class FusedDepthwise {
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

  private FusedDepthwise(Context context, Indirect first, Depthwise second, ConvProblem problem) {
    this.first = first;
    this.second = second;
    packing = first.product().packing();
    kernel =
        context.kernel(Kernels.fusedDepthwise(first.product().core(), second.source()), "convolve");
    workers = 8 * context.device().computeUnits();
    Window.Placed y = problem.y();
    int fitting = BAND_BYTES / (4 * packing.panelWidth()) / problem.width();
    int mostLines = Math.max(2 * y.kernel(), fitting / y.stride());
    bandLines = roundUp(ceilDiv(y.output(), ceilDiv(y.output(), mostLines)), second.patchHeight());
    bandPixels = Math.min(y.input(), (bandLines - 1) * y.stride() + y.kernel()) * problem.width();
    tasksPerRow = ceilDiv(y.output(), bandLines) * packing.panels();
  }

  /** Empty unless the pair can be fused, and gains by it. */
  public static Optional<FusedDepthwise> of(
      Context context, Convolution first, Convolution second) {
    ConvProblem problem = second.problem();
    if (context.target().isCpu()
        && first.method() instanceof Indirect product
        && second.method() instanceof Depthwise depthwise
        && depthwise.isTiled()
        && first.problem().channels().groups() == 1
        && first.problem().outputPixels() == problem.height() * problem.width()
        && first.problem().outputPixels() >= LEAST_PIXELS
        && endAlike(product, depthwise, context.target())) {
      return Optional.of(new FusedDepthwise(context, product, depthwise, problem));
    }
    return Optional.empty();
  }

  public long workspaceBytes(int rows) {
    return 4L * workersFor(rows) * bandPixels * packing.panelWidth();
  }

  /** The operation has the first's input and the second's output. */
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

  private static boolean endAlike(Indirect first, Depthwise second, Target target) {
    EpilogueKind kind = first.epilogue().kind(target);
    // The table of integer multipliers is laid out by lanes.
    return kind.equals(second.epilogue().kind(target))
        && !kind.residual()
        && (!kind.isInteger() || first.outputLanes() == second.outputLanes());
  }

  private int workersFor(int rows) {
    return (int) Math.min(workers, (long) rows * tasksPerRow);
  }
}
