package io.convoy.onnx;

import static io.convoy.graph.node.Nodes.apply;
import static io.convoy.graph.node.Nodes.multiply;
import static io.convoy.graph.node.Nodes.reduce;
import static io.convoy.graph.node.Nodes.subtract;
import static io.convoy.graph.node.Nodes.times;
import static io.convoy.tensor.Checks.require;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.graph.node.Sampling;
import io.convoy.kernels.Elementwise;
import io.convoy.tensor.Shape;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Reductions, and the normalisations that are built from them. */
final class NormalizationOperators {
  private NormalizationOperators() {}

  static void addTo(Operators table) {
    Map<String, BiFunction<Node, List<Integer>, Node>> reductions =
        Map.of(
            "Sum", NormalizationOperators::sum,
            "Mean", Nodes::mean,
            "Max", (x, axes) -> reduce(x, Elementwise.MAX, axes),
            "Min", NormalizationOperators::min,
            "L1", (x, axes) -> sum(apply(Elementwise.ABS, x), axes),
            "L2", NormalizationOperators::length,
            "SumSquare", (x, axes) -> sum(multiply(x, x), axes));
    reductions.forEach((name, reduction) ->
        table.add(
            "Reduce" + name + " axes keepdims noop_with_empty_axes",
            use -> reduced(use, reduction)));
    table.add(
        "ReduceProd axes keepdims noop_with_empty_axes", NormalizationOperators::productOfSizes);
    table.add("GlobalAveragePool", use -> Nodes.mean(use.x(), Nodes.axes(2, use.x().rank())));
    table.add(
        "GlobalMaxPool", use -> reduce(use.x(), Elementwise.MAX, Nodes.axes(2, use.x().rank())));
    table.add("ArgMax axis keepdims select_last_index", use -> whereLargest(use, use.x()));
    table.add(
        "ArgMin axis keepdims select_last_index", use -> whereLargest(use, times(use.x(), -1)));
    table.add("Softmax axis", use -> softmax(use.x(), softmaxAxes(use, use.opset())));
    table.add("LogSoftmax axis", NormalizationOperators::logSoftmax);
    table.add(
        "BatchNormalization epsilon momentum spatial is_test training_mode",
        NormalizationOperators::batchNorm);
    table.add(
        "InstanceNormalization epsilon",
        use -> perChannel(use, standardized(use, use.x(), Nodes.axes(2, use.x().rank()))));
    // Statistics are always kept in fp32, which is all that stash_type can ask for.
    table.add(
        "GroupNormalization epsilon num_groups stash_type", NormalizationOperators::groupNorm);
    table.add("LayerNormalization axis epsilon stash_type", NormalizationOperators::layerNorm);
    table.add("LpNormalization axis p", NormalizationOperators::lpNorm);
    table.add("LRN alpha beta bias size", NormalizationOperators::localResponse);
  }

  /** Before opset 13, softmax spans every axis from the given one on. */
  static List<Integer> softmaxAxes(Use use, int opset) {
    return opset < 13
        ? Nodes.axes(use.axis("axis", 1), use.x().rank())
        : List.of(use.axis("axis", -1));
  }

  static Node softmax(Node x, List<Integer> axes) {
    Node powers = apply(Elementwise.EXP, subtract(x, reduce(x, Elementwise.MAX, axes)));
    return Nodes.divide(powers, sum(powers, axes));
  }

  private static Node logSoftmax(Use use) {
    List<Integer> axes = softmaxAxes(use, use.opset());
    Node shifted = subtract(use.x(), reduce(use.x(), Elementwise.MAX, axes));
    return subtract(shifted, apply(Elementwise.LOG, sum(apply(Elementwise.EXP, shifted), axes)));
  }

  private static Node sum(Node x, List<Integer> axes) {
    return reduce(x, Elementwise.ADD, axes);
  }

  private static Node min(Node x, List<Integer> axes) {
    return times(reduce(times(x, -1), Elementwise.MAX, axes), -1);
  }

  private static Node length(Node x, List<Integer> axes) {
    return apply(Elementwise.SQRT, sum(multiply(x, x), axes));
  }

  private static Node reduced(Use use, BiFunction<Node, List<Integer>, Node> reduction) {
    Node x = use.x();
    List<Integer> axes =
        use
            .integers("axes", 1)
            .orElse(Nodes.axes(0, use.flag("noop_with_empty_axes") ? 0 : x.rank()))
            .stream()
            .map(axis -> Use.axisOf(axis, x.rank()))
            .toList();
    Node result = reduction.apply(x, axes);
    return dropUnlessKept(
        use, use.kind(0).isFloat() ? result : apply(Elementwise.TRUNCATE, result), axes);
  }

  private static Node productOfSizes(Use use) {
    require(use.x().isConstant() && use.x().rank() == 1, "it is supported only on a list of sizes");
    return reduced(
        use,
        (x, axes) ->
            axes.isEmpty()
                ? x
                : Nodes.along(
                    Nodes.number(use.value(x).values().reduce(1, (a, b) -> a * b)), 0, 1));
  }

  private static Node dropUnlessKept(Use use, Node result, List<Integer> axes) {
    return use.integer("keepdims", 1) == 0 ? ShapeOperators.without(result, axes) : result;
  }

  private static Node whereLargest(Use use, Node x) {
    List<Integer> axis = List.of(use.axis("axis", 0));
    int sign = use.flag("select_last_index") ? 1 : -1;
    Node isSmaller = ArithmeticOperators.less(x, reduce(x, Elementwise.MAX, axis));
    Node candidates =
        apply(
            Elementwise.WHERE,
            isSmaller,
            Nodes.number(Double.NEGATIVE_INFINITY),
            times(ShapeOperators.positions(use, x.shape(), axis.get(0)), sign));
    return use.giving(
        Kind.INTEGER,
        dropUnlessKept(
            use, apply(Elementwise.ABS, reduce(candidates, Elementwise.MAX, axis)), axis));
  }

  private static Node batchNorm(Use use) {
    require(
        !use.flag("training_mode") && (use.opset() >= 7 || use.flag("is_test")),
        "it is in training mode. Call eval() before exporting");
    require(
        use.integer("spatial", 1) == 1,
        "statistics for each position (spatial=0) are not supported");
    int rank = use.x().rank();
    Node scale =
        Nodes.divide(
            use.input(1),
            apply(Elementwise.SQRT, Nodes.plus(use.input(4), use.number("epsilon", 1e-5))));
    return Nodes.add(
        multiply(use.x(), Nodes.along(scale, 1, rank)),
        Nodes.along(subtract(use.input(2), multiply(use.input(3), scale)), 1, rank));
  }

  private static Node standardized(Use use, Node x, List<Integer> axes) {
    Node mean = Nodes.mean(x, axes);
    // Two subtractions, each fused into its reader, cost less than storing the difference.
    Node deviation = subtract(x, mean);
    Node variance = Nodes.mean(multiply(deviation, deviation), axes);
    return multiply(
        subtract(x, mean),
        Nodes.divide(
            Nodes.number(1),
            apply(Elementwise.SQRT, Nodes.plus(variance, use.number("epsilon", 1e-5)))));
  }

  private static Node perChannel(Use use, Node x) {
    return Nodes.add(
        multiply(x, Nodes.along(use.input(1), 1, x.rank())),
        Nodes.along(use.input(2), 1, x.rank()));
  }

  /** Before opset 21, scale and bias have one value for each group. */
  private static Node groupNorm(Use use) {
    Shape shape = use.x().shape();
    int groups = use.integer("num_groups", 0);
    Node grouped =
        standardized(
            use,
            Nodes.reshape(
                use.x(),
                Shape.of(
                    shape.extent(0), groups, shape.extent(1) / groups, (int) shape.sizeAfter(1))),
            List.of(2, 3));
    return use.opset() < 21
        ? Nodes.reshape(perChannel(use, grouped), shape)
        : perChannel(use, Nodes.reshape(grouped, shape));
  }

  private static Node layerNorm(Use use) {
    return Nodes.add(
        multiply(
            standardized(use, use.x(), Nodes.axes(use.axis("axis", -1), use.x().rank())),
            use.input(1)),
        use.input(2, 0));
  }

  private static Node lpNorm(Use use) {
    List<Integer> axis = List.of(use.axis("axis", -1));
    int p = use.integer("p", 2);
    require(p == 1 || p == 2, "its p is %s, not 1 or 2", p);
    Node norm = p == 2 ? length(use.x(), axis) : sum(apply(Elementwise.ABS, use.x()), axis);
    return apply(Elementwise.WHERE, norm, Nodes.divide(use.x(), norm), Nodes.number(0));
  }

  private static Node localResponse(Use use) {
    Node x = use.x();
    int size = use.integer("size", 0);
    int channels = x.shape().extent(1);
    require(size >= 1, "its size must be positive");
    use.allow((double) channels * Math.min(size, channels));
    Sampling neighbours =
        Sampling.of(
            1,
            channels,
            at ->
                IntStream.rangeClosed(
                        Math.max(0, at - (size - 1) / 2), Math.min(channels - 1, at + size / 2))
                    .mapToObj(other -> new Sampling.Tap(other, 1))
                    .toList());
    // Scaled before it is squared, so that fp16 does not overflow.
    Node scaled = times(x, Math.sqrt(use.number("alpha", 1e-4) / size));
    Node energy =
        Nodes.plus(
            Nodes.resample(multiply(scaled, scaled), List.of(neighbours), Elementwise.ADD, 0),
            use.number("bias", 1));
    return Nodes.divide(
        x, apply(Elementwise.POWER, energy, Nodes.number(use.number("beta", 0.75))));
  }
}
