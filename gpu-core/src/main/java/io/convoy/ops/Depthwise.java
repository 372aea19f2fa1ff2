package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.graph.Channels;
import io.convoy.graph.Window;
import io.convoy.kernels.Access;
import io.convoy.kernels.KernelSource;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Format;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Depthwise convolution. A patch of more than one pixel selects the kernel that is specialised for
 * the filter's size and stride; a patch of one selects the general kernel.
 */
final class Depthwise implements DepthwiseMethod {
  private static final int MAX_TILED_KERNEL = 7;
  private static final int MAX_TILED_STRIDE = 3;
  private static final int MAX_STRIP_DILATION = 8;

  private final Window.Placed y;
  private final Window.Placed x;
  private final Format input;
  private final Format output;
  private final Tile.Patch patch;
  private final int lanes;
  private final Epilogue epilogue;
  private final Packing packing;
  private final KernelSource source;
  private final Kernel kernel;
  private final @Nullable AddressTable table;

  Depthwise(Queue queue, ConvProblem problem, Tile.Patch patch, Epilogue epilogue) {
    this.patch = patch;
    this.epilogue = epilogue;
    Target target = queue.context().target();
    y = problem.y();
    x = problem.x();
    input = problem.input(target);
    output = problem.output(target);
    lanes = Math.min(patch.lanes(), Integer.lowestOneBit(output.pitch()));
    Access access = new Access(target, lanes, input.storage(), output.storage());
    Channels channels = problem.channels();
    source =
        isTiled(patch)
            ? Kernels.tiledDepthwise(access, epilogue.kind(target), patch, sweepOf(y), sweepOf(x))
            : Kernels.generalDepthwise(access, epilogue.kind(target), channels.outputsPerGroup());
    kernel = queue.context().deferredKernel(source, "depthwise");
    packing = DepthwiseMethod.packingFor(problem);
    table = isTiled(patch) ? null : new AddressTable(queue, problem);
  }

  static Kernels.Sweep sweepOf(Window.Placed axis) {
    return new Kernels.Sweep(axis.kernel(), axis.stride(), axis.dilation());
  }

  static boolean serves(Tile.Patch patch, ConvProblem problem, Target target) {
    return !isTiled(patch)
        || (problem.channels().outputsPerGroup() == 1
            && !problem.window().transposed()
            && Stream.of(problem.y(), problem.x())
                .allMatch(axis ->
                    axis.dilation() <= (target.isCpu() ? MAX_STRIP_DILATION : 1)
                        && axis.kernel() <= MAX_TILED_KERNEL
                        && axis.stride() <= MAX_TILED_STRIDE));
  }

  @Override
  public int outputLanes() {
    return lanes;
  }

  @Override
  public Packing weightsLayout() {
    return packing;
  }

  @Override
  public void buildAhead() {
    kernel.buildAhead();
  }

  @Override
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    long vectors = (long) operation.rows() * (output.pitch() / lanes);
    if (table == null) {
      long patches =
          (long) ceilDiv(y.output(), patch.height()) * ceilDiv(x.output(), patch.width());
      queue.launch(
          kernel,
          new Grid(
              patch.items(),
              ceilDiv(
                  (queue.context().target().isCpu() ? operation.rows() : vectors) * patches,
                  patch.items()),
              1,
              1),
          new Arguments()
              .region(operation.input())
              .ints(input.stride())
              .then(sweep(weights, operation)));
    } else {
      queue.launch(
          kernel,
          Grid.covering(vectors * output.pixels()),
          table
              .gather(operation.input(), input.stride(), output.pitch())
              .buffer(weights.packed())
              .ints(operation.rows() * output.pixels(), output.channels() / input.channels())
              .then(epilogue.arguments(operation, 0, weights)));
    }
  }

  /** The {@code SWEEP_PARAMETERS} of {@code sweep.cl}. */
  static Arguments sweep(
      Window.Placed y, Window.Placed x, int pitch, @Nullable DeviceBuffer taps, int images) {
    return new Arguments()
        .ints(y.input(), x.input(), y.output(), x.output())
        .ints(y.padBefore(), x.padBefore(), pitch)
        .buffer(taps)
        .ints(images);
  }

  /** Its own, then the epilogue's. */
  Arguments sweep(PreparedWeights weights, Operation operation) {
    return sweep(y, x, output.pitch(), weights.packed(), operation.rows())
        .then(epilogue.arguments(operation, 0, weights));
  }

  Epilogue epilogue() {
    return epilogue;
  }

  KernelSource source() {
    return source;
  }

  boolean isTiled() {
    return isTiled(patch);
  }

  @Override
  public void close() {
    if (table != null) {
      table.close();
    }
  }

  private static boolean isTiled(Tile.Patch patch) {
    return patch.height() * patch.width() > 1;
  }
}
