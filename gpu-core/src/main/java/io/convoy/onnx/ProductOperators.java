package io.convoy.onnx;

import static io.convoy.graph.node.Nodes.withAxis;
import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Activation;
import io.convoy.graph.Algorithm;
import io.convoy.graph.Requantizing;
import io.convoy.graph.Window;
import io.convoy.graph.node.Filters;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.tensor.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Convolutions and matrix products. With constant weights, all run on the matrix core. */
final class ProductOperators {
  static final String CONV = Sweep.ATTRIBUTES + " group";

  private static final Window.Axis POINT = new Window.Axis(1, 1, 1, 0, 0, 0);

  private ProductOperators() {}

  static void addTo(Operators table) {
    table.add(
        "Conv " + CONV,
        use -> convolve(use, use.x(), use.weights(1), use.has(2) ? use.weights(2) : null, null));
    table.add(
        "ConvTranspose output_padding output_shape " + CONV, ProductOperators::convolveTransposed);
    table.add("MatMul", use -> multiply(use, use.x(), use.input(1), use.isFixed(1)));
    table.add("Gemm alpha beta transA transB broadcast", ProductOperators::gemm);
  }

  static Node convolve(
      Use use, Node x, Node weights, @Nullable Node bias, @Nullable Requantizing requantizing) {
    List<Window.Axis> axes = new ArrayList<>();
    List<Sweep> sweeps = sweeps(use, x, weights);
    // A Pad of zeros before the convolution becomes part of its own padding.
    Node.Resample pad =
        x instanceof Node.Resample resample && isSpatialZeroPadding(resample) ? resample : null;
    for (Sweep sweep : sweeps) {
      List<Integer> extra =
          pad == null
              ? List.of(0, 0)
              : SamplingOperators.zeroPadding(pad, sweep.axis()).orElseThrow();
      axes.add(
          new Window.Axis(
              sweep.kernel(),
              sweep.stride(),
              sweep.dilation(),
              sweep.before() + extra.get(0),
              sweep.after() + extra.get(1),
              0));
    }
    return slide(
        use, pad == null ? x : pad.input(), weights, bias, window(axes, false), requantizing);
  }

  /** {@code fixed} says whether the right operand is the same for every row. */
  static Node multiply(Use use, Node left, Node right, boolean fixed) {
    if (fixed && right.rank() == 2 && left.rank() >= 1) {
      return dense(use, left, right, null, null);
    }
    Node a = left.rank() == 1 ? withAxis(left, 0) : left;
    Node b = right.rank() == 1 ? withAxis(right, 1) : right;
    require(
        a.shape().extent(a.rank() - 1) == b.shape().extent(b.rank() - 2),
        "shapes %s and %s cannot be multiplied",
        left.shape(),
        right.shape());
    Node product = Nodes.matrixProduct(a, b);
    List<Integer> added = new ArrayList<>();
    if (left.rank() == 1) {
      added.add(product.rank() - 2);
    }
    if (right.rank() == 1) {
      added.add(product.rank() - 1);
    }
    return ShapeOperators.without(product, added);
  }

  /** {@code matrix} is {@code [inputs, outputs]}. */
  static Node dense(
      Use use, Node x, Node matrix, @Nullable Node bias, @Nullable Requantizing requantizing) {
    Node weights =
        Nodes.reshape(
            Nodes.transpose(matrix, List.of(1, 0)),
            Shape.of(matrix.shape().extent(1), matrix.shape().extent(0), 1, 1));
    return Nodes.dense(x, filters(use, weights, bias, window(List.of(POINT), false), requantizing));
  }

  static Node transposedIf(Use use, String attribute, Node matrix) {
    return Nodes.transpose(matrix, use.flag(attribute) ? List.of(1, 0) : List.of(0, 1));
  }

  private static Node gemm(Use use) {
    Node product =
        Nodes.times(
            multiply(
                use,
                transposedIf(use, "transA", use.x()),
                transposedIf(use, "transB", use.input(1)),
                use.isFixed(1)),
            use.number("alpha", 1));
    return use.has(2)
        ? Nodes.add(product, Nodes.times(use.input(2), use.number("beta", 1)))
        : product;
  }

  private static Node convolveTransposed(Use use) {
    List<Sweep> sweeps = sweeps(use, use.x(), use.input(1));
    List<Integer> extra = use.integers("output_padding", sweeps.size(), 0);
    Optional<List<Integer>> wanted =
        use.integers("output_shape", -1)
            .map(shape -> shape.subList(shape.size() - sweeps.size(), shape.size()));
    List<Window.Axis> axes = new ArrayList<>();
    for (Sweep given : sweeps) {
      int i = axes.size();
      int full = (given.input() - 1) * given.stride() + given.span() + extra.get(i);
      Sweep sweep =
          wanted.isPresent() || Sweep.isSame(use)
              ? given.paddedBy(
                  use,
                  full - wanted.map(shape -> shape.get(i)).orElse(given.input() * given.stride()))
              : given;
      int crop = sweep.after() - extra.get(i);
      axes.add(
          new Window.Axis(
              sweep.kernel(),
              sweep.stride(),
              sweep.dilation(),
              sweep.before(),
              Math.max(0, crop),
              Math.max(0, -crop)));
    }
    return slide(
        use, use.x(), use.weights(1), use.has(2) ? use.weights(2) : null, window(axes, true), null);
  }

  private static boolean isSpatialZeroPadding(Node.Resample node) {
    return node.samplings().stream()
        .allMatch(sampling ->
            sampling.axis() >= 2
                && SamplingOperators.zeroPadding(node, sampling.axis()).isPresent());
  }

  private static List<Sweep> sweeps(Use use, Node x, Node weights) {
    require(
        x.rank() == 3 || x.rank() == 4,
        "only convolutions in one or two dimensions are supported, and its input is %s",
        x.shape());
    return Sweep.of(use, x.shape(), weights.shape().from(2).extents());
  }

  /** A convolution in one dimension runs down an image one pixel wide. */
  private static Node slide(
      Use use,
      Node x,
      Node weights,
      @Nullable Node bias,
      Window window,
      @Nullable Requantizing requantizing) {
    if (x.rank() == 3) {
      return ShapeOperators.without(
          slide(use, withAxis(x, 3), withAxis(weights, 3), bias, window, requantizing), List.of(3));
    }
    return Nodes.convolve(x, filters(use, weights, bias, window, requantizing));
  }

  private static Window window(List<Window.Axis> axes, boolean transposed) {
    return new Window(
        axes.get(0),
        axes.size() > 1 ? axes.get(1) : POINT,
        Window.Padding.EXPLICIT,
        Window.Rounding.FLOOR,
        transposed);
  }

  private static Filters filters(
      Use use,
      Node weights,
      @Nullable Node bias,
      Window window,
      @Nullable Requantizing requantizing) {
    int groups = use.integer("group", 1);
    require(
        groups >= 1 && weights.shape().size() > 0 && weights.shape().extent(0) % groups == 0,
        "its %s groups do not divide the weights %s",
        groups,
        weights.shape());
    return new Filters(
        use.identity(),
        weights,
        bias,
        window,
        groups,
        Activation.IDENTITY,
        Algorithm.AUTO,
        use.precision(),
        requantizing,
        requantizing == null);
  }
}
