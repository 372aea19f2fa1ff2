package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.graph.Window;
import io.convoy.kernels.Access;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Context;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Format;

/** Depthwise convolution of a few channels that lie in planes: see {@code depthwise_planes.cl}. */
final class PlanarDepthwise implements DepthwiseMethod {
  private final Window.Placed y;
  private final Window.Placed x;
  private final Format input;
  private final Format output;
  private final Tile.Plane tile;
  private final Epilogue epilogue;
  private final Packing packing;
  private final Kernel kernel;

  PlanarDepthwise(Context context, ConvProblem problem, Tile.Plane tile, Epilogue epilogue) {
    this.tile = tile;
    this.epilogue = epilogue;
    Target target = context.target();
    y = problem.y();
    x = problem.x();
    input = problem.input(target);
    output = problem.output(target);
    packing = DepthwiseMethod.packingFor(problem);
    boolean aligned = !target.isCpu() && (x.input() | x.output()) % tile.lanes() == 0;
    kernel =
        context.kernel(
            Kernels.planarDepthwise(
                new Access(target, tile.lanes(), input.storage(), output.storage()),
                epilogue.kind(target),
                tile,
                y.kernel(),
                x.kernel(),
                x.padBefore(),
                aligned),
            "depthwise");
  }

  @Override
  public int outputLanes() {
    return tile.lanes();
  }

  @Override
  public Packing weightsLayout() {
    return packing;
  }

  @Override
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    long items = (long) ceilDiv(y.output(), tile.height()) * ceilDiv(x.output(), tile.lanes());
    queue.launch(
        kernel,
        new Grid(tile.items(), ceilDiv(items, tile.items()), output.channels(), operation.rows()),
        new Arguments()
            .region(operation.input())
            .ints((int) input.elements(), y.input(), x.input())
            .ints((int) output.elements(), y.output(), x.output())
            .ints(y.padBefore(), output.pitch())
            .buffer(weights.packed())
            .then(epilogue.arguments(operation, 0, weights)));
  }

  @Override
  public void close() {}
}
