package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.graph.Window;
import io.convoy.kernels.Block;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Launches a kernel that starts with {@code matrix/block.cl}, on a convolution's own weights.
 *
 * @param y the window that sweeps the convolution's result; likewise {@code x}
 */
record BlockProduct(Indirect first, Block block, Window.Placed y, Window.Placed x) {
  // Larger strides would fetch mostly pixels that no tap reads.
  private static final int MAX_STRIDE = 2;

  // Blocks of a smaller image are mostly empty.
  private static final int LEAST_SIDE = 12;

  /** Empty unless the kernel serves the pair. It computes up to {@code mostChannels} at a time. */
  static Optional<BlockProduct> of(
      Indirect first, Window.Placed y, Window.Placed x, int mostChannels) {
    if (!(first.product().core().tile() instanceof Tile.TensorCore tile && isPlain(first))) {
      return Optional.empty();
    }
    ConvProblem problem = first.problem();
    Block block =
        new Block(
            Depthwise.sweepOf(problem.y()),
            Depthwise.sweepOf(problem.x()),
            first.product().packing().tapDepth(),
            y.stride(),
            Math.min(tile.n(), mostChannels));
    boolean suits =
        y.input() == problem.y().output()
            && x.input() == problem.x().output()
            && Stream.of(y, x)
                .allMatch(axis ->
                    axis.kernel() == Block.SIDE
                        && axis.dilation() == 1
                        && axis.stride() == block.stride()
                        && axis.stride() <= MAX_STRIDE
                        && axis.input() >= LEAST_SIDE)
            && block.fits(first.product().core().access().target());
    return suits ? Optional.of(new BlockProduct(first, block, y, x)) : Optional.empty();
  }

  /**
   * The operation has the convolution's input and the window's output.
   *
   * @param sweep the kernel's {@code SWEEP_PARAMETERS}, then the epilogue's
   */
  void run(
      Queue queue, Kernel kernel, PreparedWeights weights, Operation operation, Arguments sweep) {
    ConvProblem problem = first.problem();
    long groups =
        (long) operation.rows()
            * ceilDiv(y.output(), block.height())
            * ceilDiv(x.output(), block.width());
    queue.launch(
        kernel,
        new Grid(block.items(), groups, 1, 1),
        new Arguments()
            .region(operation.input())
            .ints(problem.inputStride(), problem.height(), problem.width())
            .ints(problem.y().padBefore(), problem.x().padBefore())
            .buffer(weights.packed())
            .ints(first.product().packing().panelWidth())
            .then(first.epilogue().constants(weights))
            .then(sweep));
  }

  private static boolean isPlain(Indirect first) {
    ConvProblem problem = first.problem();
    return problem.arithmetic() == Arithmetic.FP16
        && problem.channels().groups() == 1
        && !problem.window().transposed()
        && Stream.of(problem.y(), problem.x())
            .allMatch(axis -> axis.dilation() == 1 && axis.stride() <= MAX_STRIDE)
        && first.product().packing().tapDepth() % 8 == 0
        && first.outputLanes() == 8
        && !first.product().core().epilogue().residual();
  }
}
