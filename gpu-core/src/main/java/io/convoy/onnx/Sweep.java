package io.convoy.onnx;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.tensor.Checks.require;

import io.convoy.tensor.Shape;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How a pooling or convolution window moves along one axis, with {@code auto_pad} worked out. */
record Sweep(int axis, int input, int kernel, int stride, int dilation, int before, int after) {
  static final String ATTRIBUTES = "auto_pad dilations kernel_shape pads strides";

  /** One for each axis after the channels. */
  static List<Sweep> of(Use use, Shape input, List<Integer> kernel) {
    int count = input.rank() - 2;
    require(
        count >= 1 && kernel.size() == count,
        "a kernel of %s does not fit the input %s",
        kernel,
        input);
    require(
        use.integers("kernel_shape", -1).orElse(kernel).equals(kernel),
        "its kernel_shape differs from its weights'");
    List<Integer> strides = use.integers("strides", count, 1);
    List<Integer> dilations = use.integers("dilations", count, 1);
    List<Integer> pads = use.integers("pads", 2 * count, 0);
    require(
        Stream.of(kernel, strides, dilations).flatMap(List::stream).allMatch(size -> size >= 1),
        "its kernel, strides and dilations must be positive");
    require(
        IntStream.range(0, count)
            .allMatch(i ->
                ((double) input.extent(2 + i) + 1) * strides.get(i)
                        + (double) kernel.get(i) * dilations.get(i)
                        + Math.abs((double) pads.get(i))
                        + Math.abs((double) pads.get(count + i))
                    <= Integer.MAX_VALUE),
        "its window reaches over more than 2^31 positions");
    return IntStream.range(0, count)
        .mapToObj(i ->
            new Sweep(
                2 + i,
                input.extent(2 + i),
                kernel.get(i),
                strides.get(i),
                dilations.get(i),
                pads.get(i),
                pads.get(count + i)))
        .map(sweep ->
            isSame(use)
                ? sweep.paddedBy(
                    use,
                    Math.max(
                        0,
                        (ceilDiv(sweep.input, sweep.stride) - 1) * sweep.stride
                            + sweep.span()
                            - sweep.input))
                : sweep)
        .toList();
  }

  static boolean isSame(Use use) {
    return autoPad(use).startsWith("SAME");
  }

  /** Shares a total between the two ends. */
  Sweep paddedBy(Use use, int total) {
    int first = autoPad(use).equals("SAME_UPPER") ? total / 2 : total - total / 2;
    return new Sweep(
        axis, input, kernel, stride, dilation, Math.max(0, first), total - Math.max(0, first));
  }

  int span() {
    return dilation * (kernel - 1) + 1;
  }

  /** Where a tap of a window falls, which may be in the padding. */
  int source(int position, int tap) {
    return position * stride - before + tap * dilation;
  }

  private static String autoPad(Use use) {
    return use.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER");
  }
}
