package io.convoy.onnx;

import static io.convoy.graph.node.Nodes.apply;
import static io.convoy.graph.node.Nodes.multiply;
import static io.convoy.graph.node.Nodes.number;
import static io.convoy.graph.node.Nodes.plus;
import static io.convoy.graph.node.Nodes.times;
import static io.convoy.tensor.Checks.require;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.kernels.Elementwise;

/** Activations, as formulas that the planner fuses into whatever precedes them. */
final class ActivationOperators {
  private static final double INFINITY = Double.POSITIVE_INFINITY;

  private ActivationOperators() {}

  static void addTo(Operators table) {
    table.add("Relu", use -> Nodes.clip(use.x(), 0, INFINITY));
    table.add(
        "Clip min max",
        use ->
            apply(
                Elementwise.CLIP,
                use.x(),
                use.input(1, use.number("min", -INFINITY)),
                use.input(2, use.number("max", INFINITY))));
    table.add(
        "LeakyRelu alpha", use -> belowZero(use.x(), times(use.x(), use.number("alpha", 0.01))));
    table.add("PRelu", ActivationOperators::prelu);
    table.add("Elu alpha", use -> elu(use.x(), use.number("alpha", 1)));
    table.add(
        "Selu alpha gamma",
        use ->
            times(
                elu(use.x(), use.number("alpha", 1.6732632423543772)),
                use.number("gamma", 1.0507009873554805)));
    table.add(
        "Celu alpha",
        use -> times(elu(times(use.x(), 1 / use.number("alpha", 1)), 1), use.number("alpha", 1)));
    table.add(
        "HardSigmoid alpha beta",
        use -> hardSigmoid(use.x(), use.number("alpha", 0.2), use.number("beta", 0.5)));
    table.add("HardSwish", use -> multiply(use.x(), hardSigmoid(use.x(), 1 / 6.0, 0.5)));
    table.add(
        "Swish alpha",
        use ->
            multiply(use.x(), apply(Elementwise.SIGMOID, times(use.x(), use.number("alpha", 1)))));
    table.add(
        "Mish",
        use -> multiply(use.x(), apply(Elementwise.TANH, apply(Elementwise.SOFTPLUS, use.x()))));
    table.add("Softsign", use -> Nodes.divide(use.x(), plus(apply(Elementwise.ABS, use.x()), 1)));
    table.add("Gelu approximate", ActivationOperators::gelu);
    table.add("Identity", Use::x);
    table.add("Dropout ratio seed is_test", ActivationOperators::dropout);
  }

  private static Node belowZero(Node x, Node otherwise) {
    return apply(Elementwise.WHERE, ArithmeticOperators.less(x, number(0)), otherwise, x);
  }

  private static Node elu(Node x, double alpha) {
    return belowZero(x, times(apply(Elementwise.EXPM1, x), alpha));
  }

  private static Node hardSigmoid(Node x, double slope, double middle) {
    return Nodes.clip(plus(times(x, slope), middle), 0, 1);
  }

  /** Before opset 7, the slopes run along the channels. */
  private static Node prelu(Use use) {
    Node slopes =
        use.opset() < 7 && use.x().rank() > 1
            ? Nodes.along(use.input(1), 1, use.x().rank())
            : use.input(1);
    return belowZero(use.x(), multiply(use.x(), slopes));
  }

  private static Node gelu(Use use) {
    Node x = use.x();
    Node step =
        use.choice("approximate", "none", "tanh").equals("none")
            ? apply(Elementwise.ERF, times(x, Math.sqrt(0.5)))
            : apply(
                Elementwise.TANH,
                times(
                    multiply(x, plus(times(multiply(x, x), 0.044715), 1)), Math.sqrt(2 / Math.PI)));
    return multiply(times(x, 0.5), plus(step, 1));
  }

  private static Node dropout(Use use) {
    require(
        use.value(use.input(2, 0)).get(0) == 0 && (use.opset() >= 7 || use.flag("is_test")),
        "it is in training mode. Call eval() before exporting");
    return use.x();
  }
}
