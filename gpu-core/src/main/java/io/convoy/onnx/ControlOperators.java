package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Branches, loops and lists, which exporters emit for shape arithmetic. They are unrolled while the
 * model is lowered, so their conditions may depend on the input's shape but not on its values.
 */
final class ControlOperators {
  private static final int MOST_ITERATIONS = 1000;

  private ControlOperators() {}

  static void addTo(Operators table) {
    table.addWithOutputs(
        "If then_branch else_branch",
        use ->
            use.giving(
                use.lowering()
                    .inline(
                        use.body(holds(use, use.x()) ? "then_branch" : "else_branch"), List.of())));
    table.addWithOutputs("Loop body", ControlOperators::loop);
    table.add(
        "SequenceEmpty dtype",
        use -> use.giving(Kind.of(use.integer("dtype", 1)), use.lowering().sequence(List.of())));
    table.add("SequenceConstruct", use -> use.lowering().sequence(use.inputs()));
    table.add("SequenceInsert", ControlOperators::insert);
    table.add(
        "SequenceAt",
        use -> items(use).get(Use.axisOf((int) use.value(use.input(1)).get(0), items(use).size())));
    table.add("SplitToSequence axis keepdims", ControlOperators::split);
    table.add("ConcatFromSequence axis new_axis", ControlOperators::concat);
  }

  private static boolean holds(Use use, Node condition) {
    return use.value(condition).get(0) != 0;
  }

  private static List<Node> loop(Use use) {
    double trips = use.value(use.input(0, Double.POSITIVE_INFINITY)).get(0);
    // The condition, then the values that pass from one iteration to the next.
    List<Operand> state =
        new ArrayList<>(List.of(new Operand(use.input(1, 1), Kind.BOOLEAN, true)));
    IntStream.range(2, use.inputCount()).forEach(i -> state.add(use.operand(i)));
    for (int i = 0; i < trips && (!use.has(1) || holds(use, state.get(0).node())); i++) {
      require(i < MOST_ITERATIONS, "it runs over %s times", MOST_ITERATIONS);
      List<Operand> next =
          use.lowering()
              .inline(
                  use.body("body"),
                  Stream.concat(
                          Stream.of(new Operand(Nodes.number(i), Kind.INTEGER, true)),
                          state.stream())
                      .toList());
      IntStream.range(0, state.size()).forEach(at -> state.set(at, next.get(at)));
    }
    return use.giving(state.subList(1, state.size()));
  }

  private static List<Node> items(Use use) {
    return use.lowering().itemsOf(use.x());
  }

  private static Node insert(Use use) {
    List<Node> items = new ArrayList<>(items(use));
    int at = (int) use.value(use.input(2, items.size())).get(0);
    items.add(at < 0 ? at + items.size() : at, use.input(1));
    return use.lowering().sequence(items);
  }

  private static Node split(Use use) {
    int axis = use.axis("axis", 0);
    int extent = use.x().shape().extent(axis);
    Tensor lengths = use.value(use.input(1, 1));
    List<Node> parts = new ArrayList<>();
    for (int start = 0; start < extent; ) {
      int length =
          Math.min(
              extent - start, (int) lengths.get(lengths.shape().rank() == 0 ? 0 : parts.size()));
      require(length > 0, "a part is empty");
      use.lowering().limits().addOperator();
      Node part = Nodes.slice(use.x(), axis, start, 1, length);
      parts.add(
          !use.has(1) && use.integer("keepdims", 1) == 0
              ? ShapeOperators.without(part, List.of(axis))
              : part);
      start += length;
    }
    return use.lowering().sequence(parts);
  }

  private static Node concat(Use use) {
    use.allow(5.0 * items(use).size());
    boolean stacks = use.flag("new_axis");
    int axis = Use.axisOf(use.integer("axis", 0), items(use).get(0).rank() + (stacks ? 1 : 0));
    return Nodes.concat(
        items(use).stream().map(item -> stacks ? Nodes.withAxis(item, axis) : item).toList(), axis);
  }
}
