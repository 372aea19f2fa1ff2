package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import io.convoy.graph.Precision;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.graph.node.Sampling;
import io.convoy.tensor.Tensor;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One use of an operator: its inputs and attributes, as its lowering reads them. */
final class Use {
  private final OnnxModel.Operator operator;
  private final List<@Nullable Operand> inputs;
  private final Lowering lowering;
  private List<Kind> resultKinds;

  Use(OnnxModel.Operator operator, List<@Nullable Operand> inputs, Lowering lowering) {
    this.operator = operator;
    this.inputs = inputs;
    this.lowering = lowering;
    resultKinds = List.of(has(0) ? kind(0) : Kind.FLOAT);
  }

  /** The same attributes, over other inputs. */
  Use over(Node... floats) {
    return new Use(
        operator,
        Arrays.stream(floats)
            .<@Nullable Operand>map(node -> new Operand(node, Kind.FLOAT, false))
            .toList(),
        lowering);
  }

  Lowering lowering() {
    return lowering;
  }

  int opset() {
    return lowering.opset();
  }

  Precision precision() {
    return lowering.precision();
  }

  /** Tells this use from every other in the model, whatever the row's shape. */
  Object identity() {
    return List.of(lowering.identity(), operator.outputs());
  }

  int inputCount() {
    return inputs.size();
  }

  int outputCount() {
    return operator.outputs().size();
  }

  boolean wants(int output) {
    return output < outputCount() && !operator.outputs().get(output).isEmpty();
  }

  boolean has(int input) {
    return input < inputs.size() && inputs.get(input) != null;
  }

  /** The first input. */
  Node x() {
    return input(0);
  }

  Node input(int index) {
    return operand(index).node();
  }

  Node input(int index, double fallback) {
    return has(index) ? input(index) : Nodes.number(fallback);
  }

  List<Node> inputs() {
    return IntStream.range(0, inputCount()).mapToObj(this::input).toList();
  }

  Kind kind(int index) {
    return operand(index).kind();
  }

  /** Whether an input is the same for every row. */
  boolean isFixed(int index) {
    return input(index).isConstant() && !operand(index).sized();
  }

  Node weights(int index) {
    require(isFixed(index), "its weights must be constants, not computed from the input");
    return input(index);
  }

  Tensor value(Node constant) {
    return lowering.value(constant);
  }

  /** Called before making a table, or a list of nodes, whose length the model chooses. */
  void allow(double entries) {
    lowering.limits().addEntries(entries);
  }

  /** {@link Sampling#picking}, within the limits. */
  Sampling picking(int axis, int outputs, IntUnaryOperator source) {
    allow(outputs);
    return Sampling.picking(axis, outputs, source);
  }

  /** That of the first input, unless {@link #giving} said otherwise. */
  Kind resultKind(int output) {
    return resultKinds.get(Math.min(output, resultKinds.size() - 1));
  }

  Node giving(Kind kind, Node result) {
    resultKinds = List.of(kind);
    return result;
  }

  List<Node> giving(List<Operand> results) {
    resultKinds = results.stream().map(Operand::kind).toList();
    return results.stream().map(Operand::node).toList();
  }

  OnnxModel.Body body(String attribute) {
    require(
        operator.attributes().get(attribute) instanceof OnnxModel.Body,
        "its %s is missing",
        attribute);
    return (OnnxModel.Body) requireNonNull(operator.attributes().get(attribute));
  }

  /** Numbers that older opsets give as an attribute and newer ones as an input. */
  Optional<List<Double>> numbers(String attribute, int input) {
    if (operator.attributes().get(attribute) instanceof List<?> list) {
      return Optional.of(list.stream().map(Double.class::cast).toList());
    }
    require(
        !operator.attributes().containsKey(attribute),
        "its attribute %s must be numeric",
        attribute);
    if (input < 0 || !has(input) || input(input).shape().size() == 0) {
      return Optional.empty();
    }
    allow((double) input(input).shape().size());
    return Optional.of(value(input(input)).values().boxed().toList());
  }

  Optional<List<Integer>> integers(String attribute, int input) {
    return numbers(attribute, input)
        .map(numbers -> numbers.stream().map(Double::intValue).toList());
  }

  /** An attribute with one integer for each of {@code count} things. */
  List<Integer> integers(String attribute, int count, int fallback) {
    List<Integer> values = integers(attribute, -1).orElse(Collections.nCopies(count, fallback));
    require(
        values.size() == count,
        "its attribute %s needs %s values, not %s",
        attribute,
        count,
        values);
    return values;
  }

  double number(String attribute, double fallback) {
    return numbers(attribute, -1).map(numbers -> numbers.get(0)).orElse(fallback);
  }

  int integer(String attribute, int fallback) {
    return (int) number(attribute, fallback);
  }

  boolean flag(String attribute) {
    return integer(attribute, 0) != 0;
  }

  /** A string attribute, whose first allowed value is its default. */
  String choice(String attribute, String... allowed) {
    Object value = operator.attributes().getOrDefault(attribute, allowed[0]);
    require(
        Arrays.asList(allowed).contains(value),
        "its %s is '%s', not one of %s",
        attribute,
        value,
        List.of(allowed));
    return (String) value;
  }

  Optional<Node> tensor(String attribute) {
    return operator.attributes().get(attribute) instanceof OnnxModel.Stored stored
        ? Optional.of(giving(stored.kind(), Lowering.constant(stored).node()))
        : Optional.empty();
  }

  /** An attribute that names an axis of the first input. */
  int axis(String attribute, int fallback) {
    return axisOf(integer(attribute, fallback), x().rank());
  }

  static int axisOf(int axis, int rank) {
    require(axis >= -rank && axis < rank, "axis %s is outside a tensor of rank %s", axis, rank);
    return axis < 0 ? axis + rank : axis;
  }

  Operand operand(int index) {
    require(has(index), "its input %s is missing", index + 1);
    return requireNonNull(inputs.get(index));
  }
}
