package io.convoy.ops;

import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Indirect convolution: one product that gathers its left operand straight from the input. */
final class Indirect implements ProductMethod {
  private final ConvProblem problem;
  private final Epilogue epilogue;
  private final MatrixProduct product;
  private final @Nullable AddressTable table;
  private final int inputPitch;
  private final int depth;
  private final int outputPixels;

  Indirect(Queue queue, ConvProblem problem, Tile.Matrix tile, Epilogue epilogue) {
    this.problem = problem;
    this.epilogue = epilogue;
    Target target = queue.context().target();
    Sets sets = Sets.of(problem.channels(), tile);
    inputPitch = problem.input(target).stride();
    depth = sets.depth(target);
    outputPixels = problem.outputPixels();
    product =
        new MatrixProduct(
            queue.context(),
            tile,
            new MatrixProduct.Weights(sets, problem.window().taps(), depth, false),
            MatrixProduct.Numbers.of(
                problem, target, problem.output(target).storage(), epilogue.kind(target)),
            !problem.isPointwise());
    table = problem.isPointwise() ? null : new AddressTable(queue, problem);
  }

  /** Whether the problem is of the kind that {@code halo.cl} serves, and narrow enough. */
  static boolean fitsHalo(ConvProblem problem, Tile.TensorCore tile) {
    long halo = (long) problem.y().padBefore() * problem.width() + problem.x().padBefore();
    return !problem.window().transposed()
        && !problem.isPointwise()
        && Stream.of(problem.y(), problem.x())
            .allMatch(axis ->
                axis.stride() == 1
                    && axis.dilation() == 1
                    && axis.kernel() == 2 * axis.padBefore() + 1
                    && axis.input() == axis.output())
        && Sets.of(problem.channels(), tile).inputs() % problem.arithmetic().operands().stepLength()
            == 0
        && tile.m() + 2 * halo <= tile.pixelCapacity();
  }

  @Override
  public MatrixProduct product() {
    return product;
  }

  @Override
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    product.run(
        queue,
        gather(operation),
        weights.packed(),
        operation.rows() * outputPixels,
        epilogue.arguments(operation, 0, weights));
  }

  ConvProblem problem() {
    return problem;
  }

  Epilogue epilogue() {
    return epilogue;
  }

  Arguments gather(Operation operation) {
    return table == null
        ? AddressTable.identity(operation.input(), inputPitch, depth)
        : table.gather(operation.input(), inputPitch, depth);
  }

  @Override
  public void close() {
    if (table != null) {
      table.close();
    }
  }
}
