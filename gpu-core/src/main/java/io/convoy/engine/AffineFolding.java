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

/**
 * Folds batch norm, bias and other per-channel scaling into the convolution before it. It also
 * delays a dense layer's transposition, so that the layer can take on what follows that.
 */
final class AffineFolding {
  private static final Set<Elementwise> AFFINE =
      EnumSet.of(Elementwise.ADD, Elementwise.SUBTRACT, Elementwise.MULTIPLY, Elementwise.DIVIDE);

  private final Uses uses;
  private final Folder folder;
  private final Map<Node, Node> rewritten = new HashMap<>();

  private AffineFolding(Uses uses, Folder folder) {
    this.uses = uses;
    this.folder = folder;
    uses.order().forEach(node -> rewritten.put(node, node.isConstant() ? node : rewrite(node)));
  }

  /** The outputs of the rewritten graph. */
  static List<Node> apply(List<Node> outputs, Folder folder) {
    AffineFolding folding = new AffineFolding(new Uses(outputs), folder);
    return outputs.stream().map(folding.rewritten::get).toList();
  }

  private Node rewrite(Node node) {
    List<Node> inputs = node.inputs().stream().map(rewritten::get).toList();
    if (!(node instanceof Node.Apply apply && AFFINE.contains(apply.function()))) {
      return node.over(inputs);
    }
    for (int side = 0; side < inputs.size(); side++) {
      Node original = node.inputs().get(side);
      if (uses.hasOneReader(original)) {
        Optional<Node> joined =
            inputs.get(side) instanceof Node.Transpose view
                ? transposedLast(apply, inputs, side, view)
                : folded(apply.function(), inputs, side);
        if (joined.isPresent()) {
          return joined.get();
        }
      }
    }
    return node.over(inputs);
  }

  /** ConvNeXt transposes a dense layer's result, then scales it and adds a residual. */
  private Optional<Node> transposedLast(
      Node.Apply apply, List<Node> inputs, int side, Node.Transpose view) {
    Node original = apply.inputs().get(side);
    if (!(view.input() instanceof Node.Conv conv && conv.isDense())
        || !view.shape().equals(apply.shape())
        || (original instanceof Node.Transpose && !uses.hasOneReader(original.input()))) {
      return Optional.empty();
    }
    List<Integer> back = Nodes.axes(0, view.rank()).stream().map(view.order()::indexOf).toList();
    List<Node> before =
        inputs.stream()
            .map(input ->
                input.equals(view)
                    ? conv
                    : Nodes.transpose(Nodes.withRank(input, view.rank()), back))
            .toList();
    Node result =
        folded(apply.function(), before, side)
            .orElseGet(() -> Nodes.apply(apply.function(), before.toArray(Node[]::new)));
    return Optional.of(Nodes.transpose(result, view.order()));
  }

  private Optional<Node> folded(Elementwise function, List<Node> inputs, int side) {
    boolean commutes = function == Elementwise.ADD || function == Elementwise.MULTIPLY;
    return (side == 0 || commutes) && inputs.get(side) instanceof Node.Conv conv
        ? fold(conv, function, inputs.get(1 - side))
        : Optional.empty();
  }

  private Optional<Node> fold(Node.Conv conv, Elementwise function, Node term) {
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
