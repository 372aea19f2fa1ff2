package io.convoy.graph;

import static io.convoy.tensor.Checks.require;
import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.node.Filters;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.kernels.ActivationFunction;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A 2-D convolution (as in PyTorch, a correlation), with its bias and activation.
 *
 * @param weights {@code [outputs, inputs / groups, height, width]}, or when transposed {@code
 *     [inputs, outputs / groups, height, width]}
 * @param requantization present exactly when the input is quantised
 */
public record Conv2d(
    Tensor weights,
    @Nullable Tensor bias,
    Window window,
    int groups,
    Activation activation,
    Layout layout,
    Algorithm algorithm,
    Precision precision,
    @Nullable Requantization requantization)
    implements Layer {

  /** A row of any tensor stays below this many pixels, so that their indices fit in 32 bits. */
  public static final int MAX_PIXELS = (1 << 30) - 1;

  public Conv2d {
    requireFilters(weights);
    Shape shape = weights.shape();
    require(
        shape.extent(2) == window.y().kernel() && shape.extent(3) == window.x().kernel(),
        "Invalid weights %s: the window is %sx%s",
        shape,
        window.y().kernel(),
        window.x().kernel());
    require(
        groups >= 1 && shape.extent(0) % groups == 0,
        "Invalid groups %s: it must be positive and divide the first extent of the weights %s",
        groups,
        shape);
    Channels channels = Channels.of(shape, groups, window.transposed());
    if (bias != null) {
      require(
          bias.shape().rank() <= 1 && bias.size() == channels.outputs(),
          "Invalid bias %s: it needs one value for each of the %s output channels",
          bias.shape(),
          channels.outputs());
    }
    Optional<String> obstacle = algorithm.obstacle(window, channels, requantization != null);
    require(obstacle.isEmpty(), "Cannot use algorithm %s: %s", algorithm, obstacle.orElse(""));
    if (requantization != null) {
      requireQuantized(weights, bias, activation, requantization, channels, window);
    }
  }

  /** Checks what must hold before a kernel size can be read from the weights. */
  public static void requireFilters(Tensor weights) {
    require(
        weights.shape().rank() == 4 && weights.size() > 0,
        "Invalid weights %s: expected four positive extents, [outputs, inputs, height, width]",
        weights.shape());
  }

  public Channels channels() {
    return Channels.of(weights.shape(), groups, window.transposed());
  }

  /** The weights as the device multiplies them: floats, less their zero point if quantised. */
  public Tensor centredWeights() {
    if (requantization == null) {
      return weights.toFloat32();
    }
    IntUnaryOperator filter = filterOf(weights.shape(), channels(), window);
    Tensor zeroPoints = requantization.weightZeroPoints();
    return Tensor.generate(
        weights.shape(), i -> weights.get(i) - zeroPoints.forChannel(filter.applyAsInt(i)));
  }

  @Override
  public TensorType outputType(TensorType input) {
    Shape shape = input.shape();
    Channels channels = channels();
    requireInput(
        shape.rank() == 3,
        "Invalid input shape %s: a convolution takes %s, with no batch axis",
        shape,
        layout == Layout.CHW ? "[channels, height, width]" : "[height, width, channels]");
    int given = layout.channels(shape);
    requireInput(
        given == channels.inputs() || given == Shape.UNKNOWN,
        "Invalid input shape %s: it has %s channels, but weights %s in %s group(s) take %s",
        shape,
        given,
        weights.shape(),
        groups,
        channels.inputs());
    int height = window.overHeight(layout.height(shape)).output();
    int width = window.overWidth(layout.width(shape)).output();
    requireInput(
        (long) height * width <= MAX_PIXELS,
        "Invalid input shape %s: the output would exceed %s pixels",
        shape,
        MAX_PIXELS);
    return new TensorType(
        layout.shape(channels.outputs(), height, width), outputQuantization(input));
  }

  /** How the sums for a quantised input reach the output's scale. */
  public @Nullable Requantizing requantizing(TensorType input) {
    Quantization given = input.quantization();
    return requantization == null || given == null
        ? null
        : new Requantizing(requantization, given.scale(), requantization.output(given));
  }

  /** It is not fusible, so that nested calls give the very result of separate ones. */
  @Override
  public Node lower(Value input) {
    Filters filters =
        new Filters(
            this,
            new Node.Constant(centredWeights()),
            bias == null ? null : new Node.Constant(bias),
            window,
            groups,
            activation,
            algorithm,
            precision,
            requantizing(input.type()),
            false);
    boolean first = layout == Layout.CHW;
    Node x = Nodes.transpose(input.node(), first ? List.of(0, 1, 2) : List.of(2, 0, 1));
    Node y = Nodes.convolve(Nodes.reshape(x, x.shape().prepend(1)), filters);
    return Nodes.transpose(
        Nodes.reshape(y, y.shape().from(1)), first ? List.of(0, 1, 2) : List.of(1, 2, 0));
  }

  @Override
  public Optional<Layout> imageLayout() {
    return Optional.of(layout);
  }

  @Override
  public String toString() {
    return "conv2d" + weights.shape();
  }

  private @Nullable Quantization outputQuantization(TensorType input) {
    Quantization given = input.quantization();
    if (given == null) {
      requireInput(
          requantization == null,
          "Invalid input: requantize is set, but the input is not a quantised tensor");
      return null;
    }
    if (requantization == null) {
      throw new BadInputException(
          "Invalid input: a quantised tensor needs weight_scale, output_scale and requantize, or dequantize first");
    }
    return requantization.output(given);
  }

  /** Maps the flat index of a weight to its output channel. */
  private static IntUnaryOperator filterOf(Shape weights, Channels channels, Window window) {
    int second = weights.extent(1);
    int taps = window.taps();
    if (!window.transposed()) {
      return i -> i / taps / second;
    }
    return i -> i / taps / second / channels.inputsPerGroup() * second + i / taps % second;
  }

  private static void requireQuantized(
      Tensor weights,
      @Nullable Tensor bias,
      Activation activation,
      Requantization requantization,
      Channels channels,
      Window window) {
    require(
        activation.function() == ActivationFunction.CLIP,
        "Invalid activation %s: a quantised convolution takes only relu, relu6, bounded_relu or clip",
        activation.function().name().toLowerCase(Locale.ROOT));
    for (Tensor values :
        List.of(requantization.weightScales(), requantization.weightZeroPoints())) {
      require(
          values.size() == 1 || values.size() == channels.outputs(),
          "Invalid weight_scale or weight_zero_point of %s values: expected 1, or one for each of the %s output channels",
          values.size(),
          channels.outputs());
    }
    if (bias != null) {
      bias.values()
          .forEach(value ->
              require(
                  value == (int) value,
                  "Invalid bias %s: a quantised convolution takes int32",
                  value));
    }
    IntUnaryOperator filter = filterOf(weights.shape(), channels, window);
    for (int i = 0; i < weights.size(); i++) {
      double weight = weights.get(i);
      double zero = requantization.weightZeroPoints().forChannel(filter.applyAsInt(i));
      if (weight != (int) weight
          || zero != (int) zero
          || !(fit(ElementType.UINT8, weight, zero) || fit(ElementType.INT8, weight, zero))) {
        throw new IllegalArgumentException(
            "Invalid quantised weight "
                + weight
                + " with zero point "
                + zero
                + ": both must be uint8, or both int8");
      }
    }
  }

  private static boolean fit(ElementType type, double first, double second) {
    return Math.min(first, second) >= type.min() && Math.max(first, second) <= type.max();
  }
}
