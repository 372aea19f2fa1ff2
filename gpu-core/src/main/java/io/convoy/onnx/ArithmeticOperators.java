package io.convoy.onnx;

import static io.convoy.graph.node.Nodes.apply;
import static io.convoy.graph.node.Nodes.number;
import static io.convoy.tensor.Checks.require;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.kernels.Elementwise;
import java.util.List;
import java.util.Locale;

/** Element-wise arithmetic, comparisons and casts. */
final class ArithmeticOperators {
  private ArithmeticOperators() {}

  static void addTo(Operators table) {
    for (String name :
        List.of(
            "Abs",
            "Ceil",
            "Cos",
            "Exp",
            "Floor",
            "Log",
            "Round",
            "Sigmoid",
            "Sin",
            "Softplus",
            "Sqrt",
            "Tanh")) {
      table.add(name, use -> apply(Elementwise.valueOf(name.toUpperCase(Locale.ROOT)), use.x()));
    }
    table.add("Erf", ArithmeticOperators::errorFunction);
    table.add("Neg", use -> Nodes.times(use.x(), -1));
    table.add("Reciprocal", use -> Nodes.divide(number(1), use.x()));
    table.add("Sign", use -> Nodes.subtract(less(number(0), use.x()), less(use.x(), number(0))));
    table.add("Add", use -> fold(use, Elementwise.ADD));
    table.add("Sum", use -> fold(use, Elementwise.ADD));
    table.add("Sub", use -> fold(use, Elementwise.SUBTRACT));
    table.add("Mul", use -> fold(use, Elementwise.MULTIPLY));
    table.add("Max", use -> fold(use, Elementwise.MAX));
    table.add("Min", use -> fold(use, Elementwise.MIN));
    table.add("Mean", use -> Nodes.divide(fold(use, Elementwise.ADD), number(use.inputCount())));
    table.add("Div", ArithmeticOperators::divide);
    table.add("Mod fmod", ArithmeticOperators::modulo);
    table.add("Pow", ArithmeticOperators::power);

    table.add("Equal", use -> use.giving(Kind.BOOLEAN, equal(use.x(), use.input(1))));
    table.add("Less", use -> use.giving(Kind.BOOLEAN, less(use.x(), use.input(1))));
    table.add("Greater", use -> use.giving(Kind.BOOLEAN, less(use.input(1), use.x())));
    table.add(
        "LessOrEqual",
        use ->
            use.giving(
                Kind.BOOLEAN,
                Nodes.add(less(use.x(), use.input(1)), equal(use.x(), use.input(1)))));
    table.add(
        "GreaterOrEqual",
        use ->
            use.giving(
                Kind.BOOLEAN,
                Nodes.add(less(use.input(1), use.x()), equal(use.x(), use.input(1)))));
    table.add("Not", use -> not(use.x()));
    table.add("And", use -> fold(use, Elementwise.MIN));
    table.add("Or", use -> fold(use, Elementwise.MAX));
    table.add(
        "Where",
        use ->
            use.giving(use.kind(1), apply(Elementwise.WHERE, use.x(), use.input(1), use.input(2))));
    // Saturation and the rounding mode concern only 8-bit floats, which are refused.
    table.add("Cast to saturate round_mode", use -> cast(use, Kind.of(use.integer("to", 0))));
    table.add("CastLike saturate round_mode", use -> cast(use, use.kind(1)));
  }

  static Node less(Node x, Node y) {
    return apply(Elementwise.LESS, x, y);
  }

  static Node equal(Node x, Node y) {
    return apply(Elementwise.EQUAL, x, y);
  }

  private static Node not(Node x) {
    return equal(x, number(0));
  }

  private static Node fold(Use use, Elementwise function) {
    require(
        (use.kind(0) != Kind.UINT8 && use.kind(0) != Kind.INT8)
            || function == Elementwise.MAX
            || function == Elementwise.MIN,
        "arithmetic that wraps around at 8 bits is not supported");
    return use.inputs().stream()
        .reduce((x, y) -> use.lowering().shortened(apply(function, x, y)))
        .orElseThrow();
  }

  /** GELU is exported as erf(x / sqrt 2). The fit of erf has no need of an exact quotient. */
  private static Node errorFunction(Use use) {
    Node x = use.x();
    if (x instanceof Node.Apply quotient && quotient.function() == Elementwise.DIVIDE) {
      Node divisor = quotient.inputs().get(1);
      if (divisor.isConstant() && use.value(divisor).values().allMatch(value -> value >= 1)) {
        x = Nodes.multiply(quotient.input(), Nodes.divide(number(1), divisor));
      }
    }
    return apply(Elementwise.ERF, x);
  }

  private static Node divide(Use use) {
    requireDivisor(use);
    Node quotient = fold(use, Elementwise.DIVIDE);
    return use.kind(0).isFloat() ? quotient : apply(Elementwise.TRUNCATE, quotient);
  }

  /** Integers are divided as floats, so a zero that comes from a row gives infinity or NaN. */
  private static void requireDivisor(Use use) {
    require(
        use.kind(0).isFloat()
            || !use.input(1).isConstant()
            || use.value(use.input(1)).values().noneMatch(divisor -> divisor == 0),
        "it divides integers by zero");
  }

  private static Node modulo(Use use) {
    requireDivisor(use);
    Node quotient =
        apply(
            use.flag("fmod") ? Elementwise.TRUNCATE : Elementwise.FLOOR,
            Nodes.divide(use.x(), use.input(1)));
    return Nodes.subtract(use.x(), Nodes.multiply(quotient, use.input(1)));
  }

  private static Node power(Use use) {
    Node exponent = use.input(1);
    boolean squares =
        exponent.isConstant()
            && exponent.shape().size() == 1
            && exponent.rank() <= use.x().rank()
            && use.value(exponent).get(0) == 2;
    return squares ? Nodes.multiply(use.x(), use.x()) : apply(Elementwise.POWER, use.x(), exponent);
  }

  private static Node cast(Use use, Kind to) {
    Node x = use.x();
    if (to == Kind.BOOLEAN) {
      return use.giving(to, not(not(x)));
    }
    Node whole = use.kind(0).isFloat() && !to.isFloat() ? apply(Elementwise.TRUNCATE, x) : x;
    if ((to == Kind.UINT8 || to == Kind.INT8) && use.kind(0) != to) {
      Node turns =
          apply(Elementwise.FLOOR, Nodes.times(Nodes.plus(whole, -to.asBytes().min()), 1 / 256.0));
      whole = Nodes.subtract(whole, Nodes.times(turns, 256));
    }
    return use.giving(to, whole);
  }
}
