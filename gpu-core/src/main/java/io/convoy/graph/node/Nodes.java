package io.convoy.graph.node;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Window;
import io.convoy.kernels.Elementwise;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Makes nodes. Shapes that do not fit together are an {@link IllegalArgumentException}. */
public final class Nodes {
  // Beyond this, one work-item would sum too much, and the axes are reduced one after another.
  private static final int MOST_IN_ONE_REDUCTION = 256;

  // A thinner product would leave most of a tile's sums unused, so it runs as a reduction.
  private static final int LEAST_IN_A_TILE = 4;

  private Nodes() {}

  public static Node number(double value) {
    return new Node.Constant(
        value == (int) value && (value != 0 || 1 / value > 0)
            ? Tensor.ofInts(Shape.of(), (int) value)
            : Tensor.of(Shape.of(), (float) value));
  }

  public static Node integers(int... values) {
    return new Node.Constant(Tensor.ofInts(Shape.of(values.length), values));
  }

  public static Node apply(Elementwise function, Node... inputs) {
    return new Node.Apply(
        Arrays.stream(inputs).map(Node::shape).reduce(Nodes::broadcastShape).orElseThrow(),
        function,
        List.of(inputs));
  }

  public static Node add(Node x, Node y) {
    return apply(Elementwise.ADD, x, y);
  }

  public static Node subtract(Node x, Node y) {
    return apply(Elementwise.SUBTRACT, x, y);
  }

  public static Node multiply(Node x, Node y) {
    return apply(Elementwise.MULTIPLY, x, y);
  }

  public static Node divide(Node x, Node y) {
    return apply(Elementwise.DIVIDE, x, y);
  }

  public static Node times(Node x, double factor) {
    return factor == 1 ? x : multiply(x, number(factor));
  }

  public static Node plus(Node x, double term) {
    return term == 0 ? x : add(x, number(term));
  }

  public static Node clip(Node x, double low, double high) {
    return apply(Elementwise.CLIP, x, number(low), number(high));
  }

  /** Keeps the reduced axes, with an extent of 1. */
  public static Node reduce(Node x, Elementwise combine, List<Integer> axes) {
    return reduce(x, axes, (input, axis) -> new Node.Reduce(input, combine, axis));
  }

  /** Scaling before the sum is fused into it; after, it would take a launch of its own. */
  public static Node mean(Node x, List<Integer> axes) {
    return reduce(
        x,
        axes,
        (input, axis) ->
            new Node.Reduce(times(input, 1.0 / input.shape().extent(axis)), Elementwise.ADD, axis));
  }

  private static Node reduce(Node x, List<Integer> axes, BiFunction<Node, Integer, Node> alongOne) {
    Shape shape = x.shape();
    List<Integer> sorted =
        axes.stream().filter(axis -> shape.extent(axis) > 1).distinct().sorted().toList();
    // Height and width stay evenly spaced in every layout, so joining them moves nothing.
    if (x.rank() == 4
        && sorted.equals(List.of(2, 3))
        && shape.sizeAfter(1) <= MOST_IN_ONE_REDUCTION) {
      return alongOne.apply(reshape(x, shape.with(2, (int) shape.sizeAfter(1)).with(3, 1)), 2);
    }
    Node result = x;
    for (int axis : sorted) {
      result = alongOne.apply(result, axis);
    }
    return result;
  }

  public static Node reshape(Node x, Shape shape) {
    require(
        shape.size() == x.shape().size() && !shape.extents().contains(Shape.UNKNOWN),
        "shape %s cannot become %s",
        x.shape(),
        shape.extents());
    return shape.equals(x.shape())
        ? x
        : new Node.Reshape(x instanceof Node.Reshape ? x.input() : x, shape);
  }

  public static Node transpose(Node x, List<Integer> order) {
    List<Integer> unchanged = axes(0, x.rank());
    require(
        order.stream().sorted().toList().equals(unchanged),
        "%s is not an order of the axes of %s",
        order,
        x.shape());
    return order.equals(unchanged) ? x : new Node.Transpose(x, order);
  }

  public static Node slice(Node x, int axis, int start, int step, int count) {
    return count == x.shape().extent(axis) && step == 1
        ? x
        : new Node.View(x, strides -> strides.sliced(axis, start, step, count));
  }

  public static Node expand(Node x, Shape shape) {
    Shape result = broadcastShape(x.shape(), shape);
    return result.equals(x.shape()) ? x : new Node.View(x, strides -> strides.broadcast(result));
  }

  public static Node concat(List<Node> inputs, int axis) {
    Shape first = inputs.get(0).shape();
    for (Node input : inputs) {
      require(
          input.rank() == first.rank() && input.shape().with(axis, 0).equals(first.with(axis, 0)),
          "shapes %s and %s cannot be joined along axis %s",
          first,
          input.shape(),
          axis);
    }
    List<Node> parts = inputs.stream().filter(input -> input.shape().extent(axis) > 0).toList();
    return parts.size() == 1
        ? parts.get(0)
        : new Node.Concat(
            first.with(axis, parts.stream().mapToInt(part -> part.shape().extent(axis)).sum()),
            parts,
            axis);
  }

  /** Takes any number of axes, two at a time from the last. */
  public static Node resample(Node x, List<Sampling> samplings, Elementwise combine, float fill) {
    if (samplings.isEmpty()) {
      return x;
    }
    int split = Math.max(0, samplings.size() - 2);
    Shape shape = x.shape();
    for (Sampling sampling : samplings.subList(split, samplings.size())) {
      shape = shape.with(sampling.axis(), sampling.taps().size());
    }
    return resample(
        new Node.Resample(shape, x, samplings.subList(split, samplings.size()), combine, fill),
        samplings.subList(0, split),
        combine,
        fill);
  }

  /** Of {@code [n, c, h, w]}. */
  public static Node convolve(Node x, Filters filters) {
    Shape in = x.shape();
    requireChannels(in, 1, filters);
    Window window = filters.window();
    Shape out =
        Shape.of(
            in.extent(0),
            filters.channels().outputs(),
            window.overHeight(in.extent(2)).output(),
            window.overWidth(in.extent(3)).output());
    return new Node.Conv(out, x, filters, 1);
  }

  /** Over the last axis, with 1x1 filters. */
  public static Node dense(Node x, Filters filters) {
    int last = x.rank() - 1;
    requireChannels(x.shape(), last, filters);
    return new Node.Conv(x.shape().with(last, filters.channels().outputs()), x, filters, last);
  }

  /** Of {@code [..., m, k]} and {@code [..., k, n]}, whose leading axes broadcast. */
  public static Node matrixProduct(Node left, Node right) {
    int down = Math.max(left.rank(), right.rank()) - 2;
    Node a = withRank(left, down + 2);
    Node b = withRank(right, down + 2);
    Shape shape = broadcastShape(a.shape().with(down + 1, 1), b.shape().with(down, 1));
    if (!(a.isConstant() && b.isConstant())
        && Math.min(shape.extent(down), shape.extent(down + 1)) >= LEAST_IN_A_TILE) {
      return new Node.Product(shape, List.of(a, b));
    }
    Node terms = multiply(withAxis(a, down + 2), withAxis(b, down));
    return reshape(reduce(terms, Elementwise.ADD, List.of(down + 1)), shape);
  }

  /** With a new axis of extent 1. */
  public static Node withAxis(Node x, int axis) {
    List<Integer> extents = new ArrayList<>(x.shape().extents());
    extents.add(axis, 1);
    return reshape(x, new Shape(extents));
  }

  /** With as many new leading axes as broadcasting to that rank would add. */
  public static Node withRank(Node x, int rank) {
    return x.rank() < rank ? withRank(withAxis(x, 0), rank) : x;
  }

  /** A vector laid along one axis of a tensor of the given rank, ready to broadcast. */
  public static Node along(Node vector, int axis, int rank) {
    return reshape(
        vector, new Shape(Collections.nCopies(rank, 1)).with(axis, (int) vector.shape().size()));
  }

  public static List<Integer> axes(int from, int until) {
    return IntStream.range(from, until).boxed().toList();
  }

  /** Every node that the outputs need, each after its inputs. Constants are not looked into. */
  public static List<Node> inOrder(List<Node> outputs) {
    Set<Node> order = new LinkedHashSet<>();
    Deque<Node> pending = new ArrayDeque<>(outputs);
    while (!pending.isEmpty()) {
      Node node = pending.peek();
      Optional<Node> waiting =
          node.isConstant()
              ? Optional.empty()
              : node.inputs().stream().filter(input -> !order.contains(input)).findFirst();
      waiting.ifPresentOrElse(pending::push, () -> order.add(pending.pop()));
    }
    return List.copyOf(order);
  }

  private static void requireChannels(Shape input, int axis, Filters filters) {
    require(
        input.extent(axis) == filters.channels().inputs(),
        "the input %s has %s channels, but the weights take %s",
        input,
        input.extent(axis),
        filters.channels().inputs());
    Node bias = filters.bias();
    require(
        bias == null || bias.shape().size() == filters.channels().outputs(),
        "the bias needs one value for each output channel");
  }

  private static Shape broadcastShape(Shape first, Shape second) {
    int rank = Math.max(first.rank(), second.rank());
    int[] extents = new int[rank];
    for (int back = 1; back <= rank; back++) {
      int a = back <= first.rank() ? first.extent(first.rank() - back) : 1;
      int b = back <= second.rank() ? second.extent(second.rank() - back) : 1;
      require(a == b || a == 1 || b == 1, "shapes %s and %s do not broadcast", first, second);
      extents[rank - back] = a == 1 ? b : a;
    }
    return Shape.of(extents);
  }
}
