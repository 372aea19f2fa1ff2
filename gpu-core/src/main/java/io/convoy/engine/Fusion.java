package io.convoy.engine;

import static java.util.Objects.requireNonNull;

import io.convoy.graph.node.Folder;
import io.convoy.graph.node.Node;
import io.convoy.kernels.Formula;
import io.convoy.tensor.Shape;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Joins element-wise nodes into formulas, each of which one launch computes. */
final class Fusion {
  /**
   * A fused group.
   *
   * @param operands what the formula reads, broadcast to {@code shape}
   * @param conv the first operand, if the formula runs in its epilogue
   */
  record Fused(
      Shape shape,
      Formula formula,
      List<Float> constants,
      List<Node> operands,
      Node.@Nullable Conv conv) {}

  private static final class Group {
    final Shape shape;
    final Deque<Node.Apply> members = new ArrayDeque<>();
    final Set<Node> operands = new LinkedHashSet<>();
    Node.@Nullable Conv conv;

    Group(Shape shape) {
      this.shape = shape;
    }
  }

  private final Uses uses;
  private final Map<Node, Group> groups = new HashMap<>();
  private final Set<Node> absorbed = new HashSet<>();

  Fusion(Uses uses) {
    this.uses = uses;
    List<Node> order = uses.order();
    for (int i = order.size() - 1; i >= 0; i--) {
      if (!order.get(i).isConstant()) {
        visit(order.get(i));
      }
    }
    for (Node node : order) {
      if (node instanceof Node.Apply && groups.containsKey(node) && !absorbed.contains(node)) {
        adoptConvolution(groups.get(node));
      }
    }
  }

  /** Whether the node is computed as part of a later one, and never stored. */
  boolean isAbsorbed(Node node) {
    return absorbed.contains(node);
  }

  /** For an element-wise node or a reduction that is not absorbed. */
  Fused groupOf(Node root, Folder folder) {
    Group group = requireNonNull(groups.get(root));
    List<Node> operands =
        group.operands.stream()
            .sorted(Comparator.comparing(operand -> !operand.equals(group.conv)))
            .toList();
    List<Node.Apply> members = List.copyOf(group.members);
    List<Float> constants = new ArrayList<>();
    Function<Node, Formula.Term> term =
        node -> {
          if (isScalar(node)) {
            constants.add((float) folder.value(node).get(0));
            return new Formula.Term(Formula.Source.CONSTANT, constants.size() - 1);
          }
          return operands.contains(node)
              ? new Formula.Term(Formula.Source.OPERAND, operands.indexOf(node))
              : new Formula.Term(Formula.Source.STEP, members.indexOf(node));
        };
    List<Formula.Step> steps =
        members.stream()
            .map(member ->
                new Formula.Step(member.function(), member.inputs().stream().map(term).toList()))
            .toList();
    return new Fused(group.shape, new Formula(steps), constants, operands, group.conv);
  }

  private void visit(Node node) {
    if (node instanceof Node.Reduce) {
      Group group = new Group(node.input().shape());
      group.operands.add(node.input());
      groups.put(node, group);
    } else if (node instanceof Node.Apply apply) {
      List<Node> read = apply.inputs().stream().filter(input -> !isScalar(input)).toList();
      Optional<Group> joined =
          soleReader(node)
              .filter(group -> group.operands.size() - 1 + read.size() <= Formula.MAX_OPERANDS);
      Group group = joined.orElseGet(() -> new Group(node.shape()));
      joined.ifPresent(unused -> absorbed.add(node));
      group.members.addFirst(apply);
      group.operands.remove(node);
      group.operands.addAll(read);
      groups.put(node, group);
    }
  }

  /** An epilogue can read one more tensor of its own shape, such as a residual. */
  private void adoptConvolution(Group group) {
    if (group.operands.size() > 2
        || group.operands.stream()
            .anyMatch(operand -> operand.isConstant() || !operand.shape().equals(group.shape))) {
      return;
    }
    // The one with the smaller input would otherwise keep less memory alive while it waits.
    group.operands.stream()
        .filter(operand ->
            operand instanceof Node.Conv conv
                && conv.filters().fusible()
                && !Placement.isPlanar(conv)
                && soleReader(conv).isPresent())
        .min(Comparator.comparingLong(operand -> operand.input().shape().size()))
        .ifPresent(operand -> {
          group.conv = (Node.Conv) operand;
          absorbed.add(operand);
        });
  }

  /** The group that alone reads every element of the node once. */
  private Optional<Group> soleReader(Node node) {
    List<Group> readers = uses.readersOf(node).stream().map(groups::get).distinct().toList();
    return readers.size() == 1 && !uses.isOutput(node)
        ? Optional.ofNullable(readers.get(0)).filter(group -> group.shape.equals(node.shape()))
        : Optional.empty();
  }

  private static boolean isScalar(Node node) {
    return node.isConstant() && node.shape().size() == 1;
  }
}
