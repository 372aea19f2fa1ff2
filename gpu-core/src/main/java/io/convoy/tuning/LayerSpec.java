package io.convoy.tuning;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Conv2d;
import io.convoy.graph.Op;
import io.convoy.graph.Value;
import io.convoy.graph.Window;
import io.convoy.graph.node.Filters;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.graph.node.Rectified;
import io.convoy.ops.ConvProblem;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A layer described in one line of text, with no weights: {@code input=64x56x56 weights=64x64x3x3
 * padding=1}, with any other option of {@code conv2d}. {@code precision=int8} makes it quantised,
 * and {@code after=relu} says that its input is {@link Rectified}.
 */
public record LayerSpec(String text, Conv2d conv, Shape input, boolean rectified) {
  public static LayerSpec parse(String text) {
    Map<String, String> options = new HashMap<>();
    for (String setting : text.strip().split("\\s+", -1)) {
      String[] parts = setting.split("=", 2);
      require(
          parts.length == 2, "Invalid layer '%s': expected name=value, not '%s'", text, setting);
      options.put(parts[0], parts[1]);
    }
    Shape input = shape(text, "input", options.remove("input"), 3);
    Shape weights = shape(text, "weights", options.remove("weights"), 4);
    if (options.remove("precision", "int8")) {
      options.putAll(Map.of("weight_scale", "1", "output_scale", "1", "requantize", "onnx"));
    }
    String after = options.remove("after");
    require(
        after == null || after.equals("relu"), "Invalid layer '%s': after can only be relu", text);
    Conv2d conv = Layers.conv2d(Tensor.generate(weights, i -> 0), Options.of(options));
    LayerSpec layer = new LayerSpec(text.strip(), conv, input, after != null);
    conv.outputType(layer.type());
    return layer;
  }

  /** The layers that every shipped table was tuned on, with no precision. */
  public static List<String> common() {
    return Resources.text("common-layers.txt")
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .toList();
  }

  /** The convolutions and dense layers of a model, with no precision unless they are quantised. */
  public static List<String> of(Op model, Shape input) {
    List<Value> results = model.lower(List.of(Value.input(new TensorType(input, null))));
    return Nodes.inOrder(results.stream().map(Value::node).toList()).stream()
        .filter(Node.Conv.class::isInstance)
        .map(node -> describe((Node.Conv) node))
        .toList();
  }

  public TensorType type() {
    return new TensorType(
        input, conv.requantization() == null ? null : new Quantization(ElementType.INT8, 1, 0));
  }

  public ConvProblem problem() {
    return ConvProblem.of(conv, input).preferringPlanes(conv.algorithm()).withRectified(rectified);
  }

  private static String describe(Node.Conv conv) {
    Filters filters = conv.filters();
    Shape in = conv.input().shape();
    Shape input =
        conv.isDense()
            ? Shape.of(filters.channels().inputs(), (int) in.sizeBefore(conv.channelAxis()), 1)
            : in.from(1);
    Window.Axis y = filters.window().y();
    Window.Axis x = filters.window().x();
    Function<Shape, String> joined =
        shape -> shape.extents().stream().map(String::valueOf).collect(Collectors.joining("x"));
    return String.format(
            Locale.ROOT,
            "input=%s weights=%s stride=[%d,%d] padding=[%d,%d,%d,%d] dilation=[%d,%d] groups=%d transposed=%s output_padding=[%d,%d]%s%s",
            joined.apply(input),
            joined.apply(filters.weights().shape()),
            y.stride(),
            x.stride(),
            y.padBefore(),
            x.padBefore(),
            y.padAfter(),
            x.padAfter(),
            y.dilation(),
            x.dilation(),
            filters.groups(),
            filters.window().transposed(),
            y.outputPadding(),
            x.outputPadding(),
            Rectified.holdsFor(conv.input()) ? " after=relu" : "",
            filters.requantizing() == null ? "" : " precision=int8")
        .replaceAll(
            " (stride=\\[1,1]|dilation=\\[1,1]|\\w*padding=\\[[0,]+]|groups=1\\b|transposed=false)",
            "");
  }

  private static Shape shape(String text, String name, @Nullable String value, int rank) {
    if (value == null || !value.matches("[1-9]\\d{0,4}(x[1-9]\\d{0,4}){" + (rank - 1) + "}")) {
      throw new IllegalArgumentException(
          "Invalid layer '"
              + text
              + "': "
              + name
              + " must be "
              + rank
              + " positive numbers joined by x");
    }
    return new Shape(Arrays.stream(value.split("x")).map(Integer::valueOf).toList());
  }
}
