package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.node.Folder;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Sampling;
import io.convoy.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps a model's constants affordable. {@link Folder} recurses, and computes a large input anew
 * for each of its uses, both here and when an executor prepares the weights.
 */
final class ConstantNodes {
  // A longer chain, such as a loop's counter, is replaced by its value.
  private static final int LONGEST_CHAIN = 24;
  private static final long MOST_STEPS = 10L * Limits.WEIGHTS;

  /** {@code steps} counts an input once for each path that leads to it. */
  private record Cost(int chain, double steps) {}

  private final Limits limits;
  private final Map<Node, Cost> costs = new HashMap<>();
  private final Map<Node, Tensor> values = new HashMap<>();

  ConstantNodes(Limits limits) {
    this.limits = limits;
  }

  Tensor value(Node node) {
    require(node.isConstant(), "it needs a constant where the value depends on the input's data");
    Tensor value = values.get(node);
    if (value == null) {
      // Inputs first, so that each is paid for once.
      List<Node> inputs =
          node.inputs().stream().<Node>map(input -> new Node.Constant(value(input))).toList();
      limits.addFolding(ownSteps(node));
      value = new Folder().value(node.over(inputs));
      values.put(node, value);
    }
    return value;
  }

  /** The node, or its value. */
  Node shortened(Node node) {
    if (!node.isConstant()) {
      return node;
    }
    Cost cost = cost(node);
    boolean isShort = cost.chain <= LONGEST_CHAIN && cost.steps <= MOST_STEPS;
    return isShort ? node : new Node.Constant(value(node));
  }

  private Cost cost(Node node) {
    Cost cost = costs.get(node);
    if (cost == null) {
      require(
          node.shape().size() <= Limits.WEIGHTS,
          "a constant may have up to %s elements, and its shape is %s",
          Limits.WEIGHTS,
          node.shape());
      cost = new Cost(0, ownSteps(node));
      for (Node input : node.inputs()) {
        Cost theirs = cost(input);
        cost = new Cost(Math.max(cost.chain, theirs.chain + 1), cost.steps + theirs.steps);
      }
      costs.put(node, cost);
    }
    return cost;
  }

  private static double ownSteps(Node node) {
    double size = (double) node.shape().size();
    if (node instanceof Node.Constant || node instanceof Node.Reshape) {
      return 0;
    }
    if (node instanceof Node.Reduce reduce) {
      // It lists the taps first, as objects.
      return (size + 10) * node.input().shape().extent(reduce.axis());
    }
    if (node instanceof Node.Resample resample) {
      return resample.samplings().stream()
          .mapToDouble(Sampling::mostTaps)
          .reduce(size, (steps, taps) -> steps * taps);
    }
    return node instanceof Node.Concat ? size * node.inputs().size() : size;
  }
}
