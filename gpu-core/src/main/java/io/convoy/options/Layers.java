package io.convoy.options;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Activation;
import io.convoy.graph.Algorithm;
import io.convoy.graph.Conv2d;
import io.convoy.graph.DepthwiseConv2d;
import io.convoy.graph.Dequantize;
import io.convoy.graph.Op;
import io.convoy.graph.Precision;
import io.convoy.graph.Quantize;
import io.convoy.graph.Requantization;
import io.convoy.graph.Window;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes each operator from its weights and options. */
public final class Layers {
  private static final String PAIR = "an integer or [height, width]";

  private Layers() {}

  public static Conv2d conv2d(Tensor weights, Options options) {
    Conv2d.requireFilters(weights);
    return convolution(weights, options, options.integer("groups").orElse(1));
  }

  /**
   * A convolution whose filters each read one channel: weights {@code [channels * multiplier, 1,
   * height, width]}.
   */
  public static Op depthwiseConv2d(Tensor weights, Options options) {
    Conv2d.requireFilters(weights);
    require(
        weights.shape().extent(1) == 1,
        "Invalid weights %s: a depthwise convolution takes [channels * multiplier, 1, height, width]",
        weights.shape());
    Optional<Integer> groups = options.integer("groups");
    Conv2d conv = convolution(weights, options, groups.orElse(weights.shape().extent(0)));
    return groups.isPresent() || conv.window().transposed() ? conv : new DepthwiseConv2d(conv);
  }

  public static Quantize quantize(Options options) {
    ElementType type =
        options
            .choice("dtype", List.of(ElementType.UINT8, ElementType.INT8))
            .orElse(ElementType.UINT8);
    int zeroPoint = options.integer("zero_point").orElse(0);
    Optional<Float> scale = options.number("scale");
    options.rejectUnknown();
    return new Quantize(
        new Quantization(type, scale.orElseThrow(() -> missing("scale", "quantize")), zeroPoint));
  }

  public static Dequantize dequantize(Options options) {
    options.rejectUnknown();
    return new Dequantize();
  }

  private static Conv2d convolution(Tensor weights, Options options, int groups) {
    Tensor bias = options.tensor("bias").orElse(null);
    Window window = window(weights.shape(), options);
    Activation activation =
        options.text("activation").map(Activation::parse).orElse(Activation.IDENTITY);
    Layout layout = options.choice("layout", Layout.CHW);
    Algorithm algorithm = options.choice("algorithm", Algorithm.AUTO);
    Precision precision = options.choice("precision", Precision.FP32);
    Requantization requantization = requantization(options);
    options.rejectUnknown();
    return new Conv2d(
        weights, bias, window, groups, activation, layout, algorithm, precision, requantization);
  }

  private static Window window(Shape weights, Options options) {
    int[] stride = pair(options, "stride", 1);
    int[] dilation = pair(options, "dilation", 1);
    int[] extra = pair(options, "output_padding", 0);
    String padding = options.text("padding").orElse("valid").toLowerCase(Locale.ROOT);
    int[] pads =
        padding.equals("valid") || padding.equals("same")
            ? new int[1]
            : options
                .integers(
                    "padding",
                    "valid, same, an integer, [height, width] or [top, left, bottom, right]",
                    1,
                    2,
                    4)
                .orElseThrow();
    IntFunction<Window.Axis> axis =
        i ->
            new Window.Axis(
                weights.extent(2 + i),
                stride[i],
                dilation[i],
                pads[i % pads.length],
                pads[(2 + i) % pads.length],
                extra[i]);
    return new Window(
        axis.apply(0),
        axis.apply(1),
        padding.equals("same") ? Window.Padding.SAME : Window.Padding.EXPLICIT,
        options.choice("rounding", Window.Rounding.FLOOR),
        options.flag("transposed"));
  }

  private static int[] pair(Options options, String name, int fallback) {
    int[] values = options.integers(name, PAIR, 1, 2).orElse(new int[] {fallback});
    return new int[] {values[0], values[values.length - 1]};
  }

  private static @Nullable Requantization requantization(Options options) {
    Optional<Tensor> weightScale = options.tensor("weight_scale");
    Optional<Tensor> weightZero = options.tensor("weight_zero_point");
    Optional<Float> outputScale = options.number("output_scale");
    Optional<Integer> outputZero = options.integer("output_zero_point");
    Optional<Requantization.Mode> mode =
        options.choice("requantize", List.of(Requantization.Mode.values()));
    if (Stream.of(weightScale, weightZero, outputScale, outputZero, mode)
        .allMatch(Optional::isEmpty)) {
      return null;
    }
    String needer = "a quantised convolution";
    return new Requantization(
        weightScale.orElseThrow(() -> missing("weight_scale", needer)).toFloat32(),
        weightZero.orElse(Tensor.ofInts(Shape.of(1), 0)),
        outputScale.orElseThrow(() -> missing("output_scale", needer)),
        outputZero.orElse(0),
        mode.orElseThrow(
            () -> missing("requantize (acl, tflite or onnx, which round differently)", needer)));
  }

  private static IllegalArgumentException missing(String option, String needer) {
    return new IllegalArgumentException(
        "Missing option " + option + ": " + needer + " requires it");
  }
}
