package io.convoy.engine;

import io.convoy.graph.node.Filters;
import io.convoy.graph.node.Folder;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.kernels.Elementwise;
import io.convoy.tensor.Shape;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Folds batch norm, bias and other per-channel scaling into the convolution before it. */
final class AffineFolding {
  private static final Set<Elementwise> AFFINE =
      EnumSet.of(Elementwise.ADD, Elementwise.SUBTRACT, Elementwise.MULTIPLY, Elementwise.DIVIDE);

  private AffineFolding() {}

  /** The outputs of the rewritten graph. */
  static List<Node> apply(List<Node> outputs, Folder folder) {
    Uses uses = new Uses(outputs);
    Map<Node, Node> rewritten = new HashMap<>();
    for (Node node : uses.order()) {
      Node result =
          node.isConstant() ? node : node.over(node.inputs().stream().map(rewritten::get).toList());
      if (result instanceof Node.Apply apply
          && !apply.isConstant()
          && AFFINE.contains(apply.function())) {
        boolean commutes =
            apply.function() == Elementwise.ADD || apply.function() == Elementwise.MULTIPLY;
        int side = commutes && node.input().isConstant() ? 1 : 0;
        Node original = node.inputs().get(side);
        if (result.inputs().get(side) instanceof Node.Conv conv
            && uses.readersOf(original).size() == 1
            && !uses.isOutput(original)) {
          result = fold(conv, apply.function(), node.inputs().get(1 - side), folder).orElse(result);
        }
      }
      rewritten.put(node, result);
    }
    return outputs.stream().map(rewritten::get).toList();
  }

  private static Optional<Node> fold(
      Node.Conv conv, Elementwise function, Node term, Folder folder) {
    Filters filters = conv.filters();
    int channels = filters.channels().outputs();
    int axis = conv.channelAxis() - (conv.rank() - term.rank());
    boolean perChannel =
        term.shape().size() == 1
            || (axis >= 0
                && term.shape().size() == channels
                && term.shape().extent(axis) == channels);
    if (!filters.fusible() || !term.isConstant() || !perChannel || term.rank() > conv.rank()) {
      return Optional.empty();
    }
    Node vector =
        Nodes.expand(Nodes.reshape(term, Shape.of((int) term.shape().size())), Shape.of(channels));
    Node bias = filters.bias() == null ? Nodes.number(0) : filters.bias();
    Node weights = filters.weights();
    if (function == Elementwise.MULTIPLY || function == Elementwise.DIVIDE) {
      int each = filters.channels().outputsPerGroup();
      int before = filters.window().transposed() ? filters.channels().inputsPerGroup() : 1;
      Node grouped =
          Nodes.reshape(
              weights,
              Shape.of(
                  filters.groups(),
                  before,
                  each,
                  (int) (weights.shape().size() / channels / before)));
      weights =
          Nodes.reshape(
              Nodes.apply(
                  function, grouped, Nodes.reshape(vector, Shape.of(filters.groups(), 1, each, 1))),
              weights.shape());
    }
    // The term may depend on the row's size, so its values are part of the weights' identity.
    return Optional.of(
        conv.with(
            filters.with(
                weights,
                Nodes.apply(function, bias, vector),
                List.of(function, folder.value(term).bytes()))));
  }
}
