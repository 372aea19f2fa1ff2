package io.convoy.graph;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.tensor.Checks.require;
import static io.convoy.tensor.Checks.requireInput;

import io.convoy.tensor.Shape;
import java.io.Serializable;
import java.util.List;

/**
 * How a kernel moves over an image.
 *
 * @param transposed whether input pixels are spread over the output instead; padding then crops it
 */
public record Window(Axis y, Axis x, Padding padding, Rounding rounding, boolean transposed)
    implements Serializable {
  /** Bounds every stride, dilation and padding, so that index arithmetic cannot overflow. */
  public static final int MAX_STEP = 1 << 14;

  /** Where the padding comes from. */
  public enum Padding {
    /** The amounts in each {@link Axis}. */
    EXPLICIT,
    /** Enough that the stride alone changes the size, any odd pixel at the bottom and right. */
    SAME
  }

  /** Whether a last window that overhangs the padded input is dropped or kept. */
  public enum Rounding {
    FLOOR,
    CEIL
  }

  /**
   * The settings along one axis.
   *
   * @param outputPadding extra size at the end of a transposed convolution's output
   */
  public record Axis(
      int kernel, int stride, int dilation, int padBefore, int padAfter, int outputPadding)
      implements Serializable {
    public Axis {
      requireWithin("kernel size", kernel, 1);
      requireWithin("stride", stride, 1);
      requireWithin("dilation", dilation, 1);
      requireWithin("padding", padBefore, 0);
      requireWithin("padding", padAfter, 0);
      require(
          outputPadding >= 0 && outputPadding < Math.max(stride, dilation),
          "Invalid output_padding %s: it must be at least 0, and less than the stride or the dilation",
          outputPadding);
    }

    /** The distance that the dilated kernel covers. */
    public int span() {
      return dilation * (kernel - 1) + 1;
    }

    private static void requireWithin(String name, int value, int least) {
      require(
          value >= least && value <= MAX_STEP,
          "Invalid %s %s: it must be from %s to %s",
          name,
          value,
          least,
          MAX_STEP);
    }
  }

  /** An axis laid over an input of a known size. */
  public record Placed(
      int input, int output, int kernel, int stride, int dilation, int padBefore) {}

  public Window {
    require(
        transposed || y.outputPadding + x.outputPadding == 0,
        "Invalid output_padding: it applies only to a transposed convolution");
    require(
        !transposed || rounding == Rounding.FLOOR,
        "Invalid rounding ceil: a transposed convolution's size needs no rounding");
    require(
        padding == Padding.EXPLICIT || y.outputPadding + x.outputPadding == 0,
        "Invalid output_padding: padding 'same' already fixes the output's size");
  }

  public int taps() {
    return y.kernel * x.kernel;
  }

  public Placed overHeight(int height) {
    return place(y, height, "height");
  }

  public Placed overWidth(int width) {
    return place(x, width, "width");
  }

  private Placed place(Axis axis, int input, String name) {
    long output = Shape.UNKNOWN;
    long before = axis.padBefore;
    if (input != Shape.UNKNOWN) {
      output = outputSize(axis, input);
      requireInput(
          output >= 1,
          transposed
              ? "Invalid input %s %s: padding %s crops away all that a kernel spanning %s produces"
              : "Invalid input %s %s: with padding %s, it is smaller than the kernel, which spans %s",
          name,
          input,
          List.of(axis.padBefore, axis.padAfter),
          axis.span());
      requireInput(
          output < 1 << 30, "Invalid input %s %s: the output's would be %s", name, input, output);
      if (padding == Padding.SAME) {
        long overhang =
            transposed
                ? axis.span() - axis.stride
                : (output - 1) * axis.stride + axis.span() - input;
        before = Math.max(0, overhang) / 2;
      }
    }
    return new Placed(input, (int) output, axis.kernel, axis.stride, axis.dilation, (int) before);
  }

  private long outputSize(Axis axis, long input) {
    if (padding == Padding.SAME) {
      return transposed ? input * axis.stride : ceilDiv(input, axis.stride);
    }
    int padded = axis.padBefore + axis.padAfter;
    if (transposed) {
      return (input - 1) * axis.stride + axis.span() + axis.outputPadding - padded;
    }
    long travel = input + padded - axis.span() + (rounding == Rounding.CEIL ? axis.stride - 1 : 0);
    return Math.floorDiv(travel, axis.stride) + 1;
  }
}
