package io.convoy.ops;

import io.convoy.graph.Channels;
import io.convoy.graph.Window;
import io.convoy.kernels.Access;
import io.convoy.kernels.KernelSource;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Operands;
import io.convoy.kernels.Storage;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.kernels.WinogradForm;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import java.util.stream.Stream;
import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.kernels.Ints.roundUp;

/**
 * Winograd convolution: transforms the input's tiles, multiplies each point across the channels,
 * and transforms back.
 *
 * <p>The transforms magnify rounding errors about tenfold. So intermediates stay in fp32, and the
 * product is one step more exact than the precision alone would ask.
 */
final class Winograd implements Method {
  // Keeps successive tiles from falling into the same cache sets.
  private static final int SKEW = 16;

  private final Target target;
  private final Window.Placed y;
  private final Window.Placed x;
  private final Channels channels;
  private final Format input;
  private final Format output;
  private final int points;
  private final int tilesPerRow;
  private final Access inputAccess;
  private final Access outputAccess;
  private final Epilogue epilogue;
  private final Kernel transformFilters;
  private final Kernel transformInput;
  private final Kernel transformOutput;
  private final MatrixProduct product;

  Winograd(Context context, ConvProblem problem, Choice choice, Epilogue epilogue) {
    this.epilogue = epilogue;
    target = context.target();
    y = problem.y();
    x = problem.x();
    channels = problem.channels();
    input = problem.input(target);
    output = problem.output(target);
    WinogradForm down = form(choice, y);
    WinogradForm across = form(choice, x);
    points = down.points() * across.points();
    tilesPerRow = ceilDiv(y.output(), down.tile()) * ceilDiv(x.output(), across.tile());

    // A whole tile of wide vectors would not fit in a GPU's registers.
    Access narrow = new Access(target, 4, input.storage(), output.storage());
    inputAccess = target.isCpu() && input.pitch() > 4 ? narrow.withLanes(8) : narrow;
    outputAccess = target.isCpu() && output.pitch() > 4 ? narrow.withLanes(8) : narrow;
    KernelSource forInput = Kernels.winograd(inputAccess, epilogue.kind(target), down, across);
    transformFilters = context.kernel(forInput, "transform_filters");
    transformInput = context.kernel(forInput, "transform_input");
    transformOutput = context.kernel(Kernels.winograd(outputAccess, epilogue.kind(target), down, across), "transform_output");

    Sets sets = new Sets(new Channels(points * channels.inputs(), points * channels.outputs(), points), 1);
    product =
        new MatrixProduct(
            context,
            (Tile.Matrix) choice.tile(),
            new MatrixProduct.Weights(sets, 1, input.pitch(), false),
            new MatrixProduct.Numbers(Storage.FP32, Operands.SPLIT_BF16, Storage.FP32, Epilogue.plainKind(target), true),
            false);
  }

  static boolean serves(Choice choice, ConvProblem problem) {
    return Stream.of(problem.y(), problem.x()).allMatch(axis -> form(choice, axis).points() <= WinogradForm.MAX_POINTS);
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
    int size = channels.inputs() * channels.outputs();
    try (DeviceBuffer transformed = queue.produce(4L * points * size, transformFilters, Grid.covering(size), new Arguments().buffer(matrix).ints(size))) {
      return product.packing().pack(queue, transformed);
    }
  }

  @Override
  public long workspaceBytes(int rows) {
    return Method.mostInChunk(target, (long) rows * tilesPerRow, bytesPerTile()) * bytesPerTile();
  }

  @Override
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    int tiles = operation.rows() * tilesPerRow;
    int chunk = Method.chunk(target, tiles, bytesPerTile());
    Region patches = operation.workspace();
    Region products = patches.plus(4L * chunk * tilePitch(input));
    for (int first = 0; first < tiles; first += chunk) {
      int count = Math.min(chunk, tiles - first);
      queue.launch(
          transformInput,
          Grid.covering((long) count * input.pitch() / inputAccess.lanes()),
          tiling(first, count, input, patches).region(operation.input()).ints(input.pitch(), y.input(), x.input(), y.padBefore(), x.padBefore()));
      product.run(
          queue,
          AddressTable.identity(patches, tilePitch(input), input.pitch()),
          weights.packed(),
          count,
          Epilogue.plainArguments(products, tilePitch(output)));
      queue.launch(
          transformOutput,
          Grid.covering((long) count * output.pitch() / outputAccess.lanes()),
          tiling(first, count, output, products).then(epilogue.arguments(operation.output(), weights)));
    }
  }

  @Override
  public void close() {}

  private Arguments tiling(int first, int count, Format side, Region region) {
    return new Arguments().ints(y.output(), x.output(), first, count, side.pitch(), tilePitch(side)).region(region);
  }

  private int tilePitch(Format side) {
    return roundUp(points * side.pitch(), SKEW) + SKEW;
  }

  private long bytesPerTile() {
    return 4L * (tilePitch(input) + tilePitch(output));
  }

  private static WinogradForm form(Choice choice, Window.Placed axis) {
    return new WinogradForm(axis.kernel() == 1 ? 1 : choice.winogradTile(), axis.kernel());
  }
}
