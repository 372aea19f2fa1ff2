package io.convoy.spark;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Precision;
import io.convoy.graph.Requantization;
import io.convoy.graph.Window;
import io.convoy.tensor.Layout;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * The options of a convolution. Start from {@link #DEFAULTS}; each method returns a changed copy.
 */
public final class ConvOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  /** No bias, padding or activation; stride 1; channels first; fp32. */
  public static final ConvOptions DEFAULTS = new ConvOptions(OptionMap.EMPTY);

  private final OptionMap settings;

  private ConvOptions(OptionMap settings) {
    this.settings = settings;
  }

  /** One value for each output channel. */
  public ConvOptions bias(float... values) {
    return with("bias", Arrays.toString(values));
  }

  public ConvOptions stride(int both) {
    return with("stride", both);
  }

  public ConvOptions stride(int y, int x) {
    return with("stride", List.of(y, x));
  }

  public ConvOptions dilation(int both) {
    return with("dilation", both);
  }

  public ConvOptions dilation(int y, int x) {
    return with("dilation", List.of(y, x));
  }

  /** Zeros on every side. */
  public ConvOptions padding(int all) {
    return with("padding", all);
  }

  public ConvOptions padding(int top, int left, int bottom, int right) {
    return with("padding", List.of(top, left, bottom, right));
  }

  /** Pads so that only the stride changes the size, any odd pixel at the bottom and right. */
  public ConvOptions samePadding() {
    return with("padding", "same");
  }

  public ConvOptions groups(int count) {
    return with("groups", count);
  }

  /**
   * A transposed convolution, whose weights are {@code [inputs, outputs / groups, height, width]}.
   */
  public ConvOptions transposed() {
    return with("transposed", true);
  }

  /** Extra rows and columns at the end of a transposed convolution's output. */
  public ConvOptions outputPadding(int y, int x) {
    return with("output_padding", List.of(y, x));
  }

  public ConvOptions rounding(Window.Rounding rounding) {
    return with("rounding", rounding);
  }

  /**
   * A name with its parameters, such as {@code relu}, {@code leaky_relu:0.1} or {@code clip:-1,1}.
   */
  public ConvOptions activation(String activation) {
    return with("activation", activation);
  }

  /** The order of the axes of an input tensor and of the result. */
  public ConvOptions layout(Layout layout) {
    return with("layout", layout);
  }

  public ConvOptions algorithm(Algorithm algorithm) {
    return with("algorithm", algorithm);
  }

  public ConvOptions precision(Precision precision) {
    return with("precision", precision);
  }

  /** The shape of an input that is a flat array or an ML vector. */
  public ConvOptions shape(int... extents) {
    return with("shape", Arrays.toString(extents));
  }

  public ConvOptions onError(OnError onError) {
    return with("on_error", onError);
  }

  /** For a quantised input: the weights' scale, one for all filters or one for each. */
  public ConvOptions weightScale(float... scales) {
    return with("weight_scale", Arrays.toString(scales));
  }

  /** For a quantised input: the weights' zero point, one for all filters or one for each. */
  public ConvOptions weightZeroPoint(int... zeroPoints) {
    return with("weight_zero_point", Arrays.toString(zeroPoints));
  }

  /** For a quantised input: the bias, in units of the input's scale times the weights'. */
  public ConvOptions quantizedBias(int... values) {
    return with("bias", Arrays.toString(values));
  }

  /** For a quantised input: the result's scale and zero point, and how to round to them. */
  public ConvOptions requantize(Requantization.Mode mode, float outputScale, int outputZeroPoint) {
    return with("requantize", mode)
        .with("output_scale", outputScale)
        .with("output_zero_point", outputZeroPoint);
  }

  OptionMap settings() {
    return settings;
  }

  private ConvOptions with(String name, Object value) {
    return new ConvOptions(settings.with(name, value));
  }
}
