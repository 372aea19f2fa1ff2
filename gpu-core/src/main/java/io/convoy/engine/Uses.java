package io.convoy.engine;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The nodes that a set of outputs needs, in order, and who reads each. */
final class Uses {
  private final List<Node> outputs;
  private final List<Node> order;
  private final Map<Node, Set<Node>> readers = new HashMap<>();

  Uses(List<Node> outputs) {
    this.outputs = outputs;
    order = Nodes.inOrder(outputs);
    for (Node node : order) {
      node.inputs()
          .forEach(input -> readers.computeIfAbsent(input, key -> new LinkedHashSet<>()).add(node));
    }
  }

  List<Node> order() {
    return order;
  }

  Set<Node> readersOf(Node node) {
    return readers.getOrDefault(node, Set.of());
  }

  /** Whether one node needs it, and nothing else. */
  boolean hasOneReader(Node node) {
    return readersOf(node).size() == 1 && !isOutput(node);
  }

  boolean isOutput(Node node) {
    return outputs.contains(node);
  }
}
