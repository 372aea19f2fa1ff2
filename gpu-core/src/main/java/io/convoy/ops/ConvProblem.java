package io.convoy.ops;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Channels;
import io.convoy.graph.Conv2d;
import io.convoy.graph.Window;
import io.convoy.kernels.Target;
import io.convoy.tensor.Format;
import io.convoy.tensor.Shape;
import java.util.stream.Stream;

/**
 * A convolution without its weights, over rows of one size: all that a {@link Choice} rests on.
 *
 * @param inputStride as in {@link Format}; likewise {@code outputStride}
 */
public record ConvProblem(
    Window window,
    Channels channels,
    Arithmetic arithmetic,
    int height,
    int width,
    int inputStride,
    int outputStride) {
  public static ConvProblem of(Conv2d conv, Shape input) {
    Channels channels = conv.channels();
    return new ConvProblem(
        conv.window(),
        channels,
        Arithmetic.of(conv.precision(), conv.requantization()),
        conv.layout().height(input),
        conv.layout().width(input),
        Format.pitchOf(channels.inputs()),
        Format.pitchOf(channels.outputs()));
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
        .allMatch(
            axis ->
                axis.kernel() == 1
                    && axis.stride() == 1
                    && axis.padBefore() == 0
                    && axis.input() == axis.output());
  }

  public boolean allows(Algorithm algorithm) {
    return algorithm.obstacle(window, channels, arithmetic == Arithmetic.INT8).isEmpty();
  }

  /** Operations for one row by the direct method, counting a multiply-add as two. */
  public long flops() {
    long positions = window.transposed() ? (long) height * width : outputPixels();
    return 2 * positions * window.taps() * channels.inputsPerGroup() * channels.outputs();
  }
}
