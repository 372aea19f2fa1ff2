package io.convoy.tuning;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Channels;
import io.convoy.graph.Window;
import io.convoy.kernels.Target;
import io.convoy.ops.Arithmetic;
import io.convoy.ops.ConvProblem;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a tuning file records of a convolution. Pairs are {@code [height, width]}.
 *
 * @param pixels in one row of the output
 * @param rectified only ever true on a CPU, since GPUs do not skip zeros
 */
record LayerKey(
    String arithmetic,
    int pixels,
    int inputs,
    int outputs,
    int groups,
    List<Integer> kernel,
    List<Integer> stride,
    List<Integer> dilation,
    boolean transposed,
    boolean rectified) {

  LayerKey {
    require(
        Arrays.stream(Arithmetic.values()).anyMatch(known -> known.toString().equals(arithmetic)),
        "arithmetic '%s' is not one of %s",
        String.valueOf(arithmetic),
        List.of(Arithmetic.values()));
    require(
        IntStream.of(pixels, inputs, outputs, groups).allMatch(count -> count > 0)
            && Stream.of(kernel, stride, dilation)
                .allMatch(pair ->
                    pair != null
                        && pair.size() == 2
                        && pair.stream().allMatch(n -> n != null && n > 0)),
        "a layer needs positive pixels, inputs, outputs and groups, and two numbers each for kernel, stride and dilation");
  }

  static LayerKey of(ConvProblem problem, Target target) {
    Window.Axis y = problem.window().y();
    Window.Axis x = problem.window().x();
    Channels channels = problem.channels();
    return new LayerKey(
        problem.arithmetic().computedOn(target).toString(),
        problem.outputPixels(),
        channels.inputs(),
        channels.outputs(),
        channels.groups(),
        List.of(y.kernel(), x.kernel()),
        List.of(y.stride(), x.stride()),
        List.of(y.dilation(), x.dilation()),
        problem.window().transposed(),
        problem.rectified() && target.isCpu());
  }

  /** How unlike two layers are, in doublings; infinite if one says nothing about the other. */
  double distanceTo(LayerKey other) {
    if (!family().equals(other.family())) {
      return Double.POSITIVE_INFINITY;
    }
    // The width decides how full a tile is, so it counts most.
    return 0.4 * doublings(pixels, other.pixels)
        + 0.8 * doublings(inputs / groups, other.inputs / other.groups)
        + 1.5 * doublings(width(), other.width())
        + 0.6 * doublings(area(kernel), other.area(other.kernel))
        + 0.5 * doublings(area(stride), other.area(other.stride));
  }

  /** Layers of one family are served by the same algorithms. */
  private List<Object> family() {
    boolean unitSteps = area(stride) == 1 && area(dilation) == 1;
    return List.of(
        arithmetic,
        transposed,
        rectified,
        groups > 1,
        groups > 1 && groups == inputs,
        area(kernel) == 1,
        area(dilation) == 1,
        unitSteps,
        Collections.min(kernel) == 1);
  }

  private int width() {
    return groups == inputs ? Math.min(outputs, 32) : outputs / groups;
  }

  private int area(List<Integer> pair) {
    return pair.get(0) * pair.get(1);
  }

  private static double doublings(int first, int second) {
    return Math.abs(Math.log((double) first / second)) / Math.log(2);
  }
}
