package io.convoy.ops;

import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Queue;
import org.jspecify.annotations.Nullable;

/** Indirect convolution: one product that gathers its left operand straight from the input. */
final class Indirect implements ProductMethod {
  private final Epilogue epilogue;
  private final MatrixProduct product;
  private final @Nullable AddressTable table;
  private final int inputPitch;
  private final int depth;
  private final int outputPixels;

  Indirect(Queue queue, ConvProblem problem, Tile.Matrix tile, Epilogue epilogue) {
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
