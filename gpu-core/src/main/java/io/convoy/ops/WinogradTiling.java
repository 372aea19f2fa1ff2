package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.kernels.Ints.roundUp;

import io.convoy.graph.Channels;
import io.convoy.graph.Window;
import io.convoy.kernels.KernelSource;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.kernels.WinogradForm;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Format;

/** What the two ways to run Winograd convolution share: its tiles, and its transformed filters. */
record WinogradTiling(ConvProblem problem, Target target, WinogradForm down, WinogradForm across) {
  // Keeps successive tiles from falling into the same cache sets.
  private static final int SKEW = 16;

  static WinogradTiling of(ConvProblem problem, Target target, int tile) {
    return new WinogradTiling(
        problem, target, form(tile, problem.window().y()), form(tile, problem.window().x()));
  }

  /** Whether there are interpolation points enough. */
  boolean exists() {
    return Math.max(down.points(), across.points()) <= WinogradForm.MAX_POINTS;
  }

  int points() {
    return down.points() * across.points();
  }

  int tilesPerRow() {
    return ceilDiv(problem.y().output(), down.tile())
        * ceilDiv(problem.x().output(), across.tile());
  }

  /** Floats from one tile's transformed input to the next's. */
  int patchPitch() {
    return pitchFor(problem.input(target).pitch());
  }

  /** Floats from one tile's products to the next's. */
  int productPitch() {
    return pitchFor(problem.output(target).pitch());
  }

  /** Floats from one tile to the next, where each point has so many lanes. */
  int pitchFor(int lanes) {
    return roundUp(points() * lanes, SKEW) + SKEW;
  }

  long bytesPerTile() {
    return 4L * (patchPitch() + productPitch());
  }

  /** Each point has the sets that the layer's groups would have. */
  MatrixProduct.Weights weights(Tile.Matrix tile) {
    Channels channels = problem.channels();
    Channels ofAllPoints =
        new Channels(
            points() * channels.inputs(),
            points() * channels.outputs(),
            points() * channels.groups());
    Sets sets = new Sets(ofAllPoints, Sets.of(channels, tile).merged());
    return new MatrixProduct.Weights(sets, 1, Format.pitchOf(sets.inputs()), false);
  }

  /** The {@code TILING_PARAMETERS} of {@code winograd_transforms.cl}. */
  Arguments arguments(Region input) {
    Window.Placed y = problem.y();
    Window.Placed x = problem.x();
    return new Arguments()
        .region(input)
        .ints(
            problem.input(target).stride(),
            y.input(),
            x.input(),
            y.padBefore(),
            x.padBefore(),
            y.output(),
            x.output(),
            problem.input(target).pitch(),
            problem.output(target).pitch());
  }

  /** {@code program} is any that includes the transforms. */
  DeviceBuffer transformAndPack(
      Queue queue, KernelSource program, DeviceBuffer matrix, Packing packing) {
    Channels channels = problem.channels();
    int size = channels.inputsPerGroup() * channels.outputs();
    Kernel transform = queue.context().kernel(program, "transform_filters");
    try (DeviceBuffer transformed =
        queue.produce(
            4L * points() * size,
            transform,
            Grid.covering(size),
            new Arguments().buffer(matrix).ints(size, size / channels.groups()))) {
      return packing.pack(queue, transformed);
    }
  }

  private static WinogradForm form(int tile, Window.Axis axis) {
    return new WinogradForm(axis.kernel() == 1 ? 1 : tile, axis.kernel());
  }
}
