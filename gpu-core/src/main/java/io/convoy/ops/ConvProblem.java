package io.convoy.ops;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Channels;
import io.convoy.graph.Conv2d;
import io.convoy.graph.Window;
import io.convoy.graph.node.Filters;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Rectified;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.tensor.Format;
import io.convoy.tensor.Shape;
import java.util.stream.Stream;

/**
 * A convolution without its weights, over rows of one size: all that a {@link Choice} rests on.
 *
 * @param inputStride as in {@link Format}; likewise {@code outputStride}
 * @param rectified whether many inputs are likely to be zero: see {@link Rectified}
 */
public record ConvProblem(
    Window window,
    Channels channels,
    Arithmetic arithmetic,
    int height,
    int width,
    int inputStride,
    int outputStride,
    boolean rectified) {
  public static ConvProblem of(Conv2d conv, Shape input) {
    Channels channels = conv.channels();
    return new ConvProblem(
        conv.window(),
        channels,
        Arithmetic.of(conv.precision(), conv.requantization()),
        conv.layout().height(input),
        conv.layout().width(input),
        Format.pitchOf(channels.inputs()),
        Format.pitchOf(channels.outputs()),
        false);
  }

  /** The problem in the format that a choice works on. */
  public static ConvProblem of(Conv2d conv, Shape input, Choice choice) {
    ConvProblem problem = of(conv, input);
    return choice.tile() instanceof Tile.Plane ? problem.preferringPlanes(Algorithm.AUTO) : problem;
  }

  /** With tensors that lie pixel by pixel, each on its own. */
  public static ConvProblem of(Node.Conv conv) {
    Filters filters = conv.filters();
    Shape shape = conv.input().shape();
    return new ConvProblem(
        filters.window(),
        filters.channels(),
        Arithmetic.of(filters),
        conv.isDense() ? (int) shape.sizeBefore(conv.channelAxis()) : shape.extent(2),
        conv.isDense() ? 1 : shape.extent(3),
        Format.pitchOf(filters.channels().inputs()),
        Format.pitchOf(filters.channels().outputs()),
        Rectified.holdsFor(conv.input()));
  }

  public ConvProblem withStrides(int input, int output) {
    return new ConvProblem(window, channels, arithmetic, height, width, input, output, rectified);
  }

  public ConvProblem withRectified(boolean value) {
    return new ConvProblem(
        window, channels, arithmetic, height, width, inputStride, outputStride, value);
  }

  /** In planes, if it is a small depthwise filter over wide images whose pixels would be padded. */
  public ConvProblem preferringPlanes(Algorithm wanted) {
    int count = channels.groups();
    boolean suits =
        (wanted == Algorithm.AUTO || wanted == Algorithm.DEPTHWISE)
            && channels.equals(new Channels(count, count, count))
            && count < 8
            && count != 4
            && arithmetic != Arithmetic.INT8
            && !window.transposed()
            && width >= 32
            && Stream.of(y(), x())
                .allMatch(axis ->
                    axis.stride() == 1
                        && axis.dilation() == 1
                        && Math.max(axis.kernel(), axis.padBefore()) <= 7);
    return suits ? withStrides(Format.PLANAR, Format.PLANAR) : this;
  }

  public boolean isPlanar() {
    return inputStride == Format.PLANAR;
  }

  public Window.Placed y() {
    return window.overHeight(height);
  }

  public Window.Placed x() {
    return window.overWidth(width);
  }

  public int outputPixels() {
    return y().output() * x().output();
  }

  public Format input(Target target) {
    return new Format(height * width, channels.inputs(), arithmetic.storage(target), inputStride);
  }

  public Format output(Target target) {
    return new Format(outputPixels(), channels.outputs(), arithmetic.storage(target), outputStride);
  }

  /** Whether each output pixel reads just the input pixel in the same place. */
  public boolean isPointwise() {
    return Stream.of(y(), x())
        .allMatch(axis ->
            axis.kernel() == 1
                && axis.stride() == 1
                && axis.padBefore() == 0
                && axis.input() == axis.output());
  }

  public boolean allows(Algorithm algorithm) {
    return isPlanar()
        ? algorithm == Algorithm.DEPTHWISE
        : algorithm.obstacle(window, channels, arithmetic == Arithmetic.INT8).isEmpty();
  }

  /** Operations for one row by the direct method, counting a multiply-add as two. */
  public long flops() {
    long positions = window.transposed() ? (long) height * width : outputPixels();
    return 2 * positions * window.taps() * channels.inputsPerGroup() * channels.outputs();
  }
}
