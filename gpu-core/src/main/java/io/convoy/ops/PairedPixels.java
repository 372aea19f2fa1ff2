package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Channels;
import io.convoy.graph.Window;
import io.convoy.kernels.Operands;
import io.convoy.kernels.Tile;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.util.Optional;

/**
 * A convolution of an image in fp16, with each two pixels seen as one of eight channels. Nothing
 * moves, but tensor cores then fetch their input in half as many copies. The taps that pairing adds
 * have zero weights.
 */
record PairedPixels(ConvProblem original) {
  private static final int LANES = 4;

  static Optional<PairedPixels> of(ConvProblem problem, Choice choice) {
    Window.Placed x = problem.x();
    boolean suits =
        choice.algorithm() == Algorithm.INDIRECT
            && choice.tile() instanceof Tile.TensorCore
            && problem.arithmetic().operands() == Operands.FP16
            && problem.inputStride() == LANES
            && problem.channels().groups() == 1
            && !problem.window().transposed()
            && problem.window().rounding() == Window.Rounding.FLOOR
            && x.dilation() == 1
            && x.stride() % 2 == 0
            && x.input() % 2 == 0;
    // A paired window can have room for one output more.
    return Optional.of(new PairedPixels(problem))
        .filter(paired -> suits && paired.problem().outputPixels() == problem.outputPixels());
  }

  ConvProblem problem() {
    Window window = original.window();
    Window.Placed y = original.y();
    Window.Placed x = original.x();
    Window.Axis down =
        explicit(y.input(), y.output(), y.kernel(), y.stride(), y.dilation(), y.padBefore());
    Window.Axis across =
        explicit(x.input() / 2, x.output(), pairs(), x.stride() / 2, 1, ceilDiv(x.padBefore(), 2));
    return new ConvProblem(
        new Window(down, across, Window.Padding.EXPLICIT, window.rounding(), false),
        new Channels(2 * LANES, original.channels().outputs(), 1),
        original.arithmetic(),
        original.height(),
        original.width() / 2,
        2 * LANES,
        original.outputStride(),
        original.rectified());
  }

  Tensor weights(Tensor weights) {
    int channels = original.channels().inputs();
    int height = original.y().kernel();
    int width = original.x().kernel();
    int pairs = pairs();
    int lead = original.x().padBefore() % 2;
    return Tensor.generate(
        Shape.of(original.channels().outputs(), 2 * LANES, height, pairs),
        i -> {
          int lane = i / pairs / height % (2 * LANES);
          int filter = i / pairs / height / (2 * LANES);
          int x = 2 * (i % pairs) + lane / LANES - lead;
          return lane % LANES >= channels || x < 0 || x >= width
              ? 0
              : weights.get(
                  ((filter * channels + lane % LANES) * height + i / pairs % height) * width + x);
        });
  }

  private int pairs() {
    return ceilDiv(original.x().kernel() + original.x().padBefore() % 2, 2);
  }

  private static Window.Axis explicit(
      int input, int output, int kernel, int stride, int dilation, int before) {
    int reached = (output - 1) * stride + dilation * (kernel - 1) + 1;
    return new Window.Axis(
        kernel, stride, dilation, before, Math.max(0, reached - before - input), 0);
  }
}
