package io.convoy.engine;

import io.convoy.graph.Precision;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.kernels.Elementwise;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps an overflow of fp16 from passing unseen. It is stored as NaN, which reaches the results and
 * has the row run again with tf32, whose range is that of fp32.
 */
final class Widening {
  private Widening() {}

  /**
   * Whether a comparison, as in ArgMax or Quantize, could swallow a NaN on its way to the results.
   */
  static boolean hidesNan(List<Node> outputs) {
    List<Node> order = Nodes.inOrder(outputs);
    Set<Node> shown = new HashSet<>(outputs);
    for (int i = order.size() - 1; i >= 0; i--) {
      if (shown.contains(order.get(i)) && !isComparison(order.get(i))) {
        shown.addAll(order.get(i).inputs());
      }
    }
    return order.stream()
        .filter(node -> isComparison(node) && !node.isConstant())
        .anyMatch(node ->
            node.input().equals(node.inputs().get(1))
                || node.inputs().stream()
                    .anyMatch(input -> !input.isConstant() && !shown.contains(input)));
  }

  /** The outputs of the same graph with tf32 in place of fp16. */
  static List<Node> apply(List<Node> outputs) {
    Map<Node, Node> rewritten = new HashMap<>();
    for (Node node : Nodes.inOrder(outputs)) {
      Node copy =
          node.isConstant() ? node : node.over(node.inputs().stream().map(rewritten::get).toList());
      rewritten.put(
          node,
          copy instanceof Node.Conv conv && conv.filters().precision() == Precision.FP16
              ? conv.with(conv.filters().in(Precision.TF32))
              : copy);
    }
    return outputs.stream().map(rewritten::get).toList();
  }

  private static boolean isComparison(Node node) {
    return node instanceof Node.Apply apply
        && (apply.function() == Elementwise.EQUAL || apply.function() == Elementwise.LESS);
  }
}
