package io.convoy.spark.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/**
 * Spark copies a call into any filter on its result, and pushes the copy below joins, shuffles and
 * aggregates. This brings such filters back to the call, where the user put the work.
 */
final class FilterPlacement {
  /** A plan without some of its conditions, which can be evaluated on its output. */
  private record Raised(LogicalPlan plan, List<Expression> conditions) {}

  private FilterPlacement() {}

  static LogicalPlan apply(LogicalPlan node) {
    LogicalPlan placed = node;
    if (node instanceof Project || node instanceof Aggregate || node instanceof Sort) {
      for (ConvoyCall call : Plans.calls(node)) {
        LogicalPlan child = Plans.child(placed, 0);
        Optional<Raised> raised = raise(child, call);
        if (raised.isPresent()) {
          LogicalPlan filtered = Plans.filter(raised.get().conditions, raised.get().plan);
          placed = Plans.withChild(placed, 0, Plans.selectAs(child, List.of(), filtered));
        }
      }
    }
    return placed.mapChildren(FilterPlacement::apply);
  }

  private static Optional<Raised> raise(LogicalPlan node, Expression call) {
    if (!Seqs.toList(node.expressions()).stream().allMatch(Expression::deterministic)) {
      return Optional.empty();
    }
    if (node instanceof Filter filter) {
      return outOf(filter, call);
    }
    if (node instanceof Project project) {
      return over(node, 0, Seqs.toList(project.projectList()), call, project.child().outputSet());
    }
    if (node instanceof Aggregate aggregate && !node.isStreaming()) {
      List<Expression> keys =
          Seqs.toList(aggregate.groupingExpressions()).stream()
              .filter(Attribute.class::isInstance)
              .toList();
      List<NamedExpression> columns = Seqs.toList(aggregate.aggregateExpressions());
      return keys.isEmpty()
          ? Optional.empty()
          : over(node, 1, columns, call, AttributeSet.apply(Seqs.<Expression>of(keys)));
    }
    Optional<Integer> side = Optional.empty();
    if (node instanceof Join join && !node.isStreaming()) {
      side = Plans.preservedSide(join, call);
    } else if (node instanceof Sort
        || node instanceof RepartitionOperation
        || node instanceof RebalancePartitions) {
      side = Optional.of(0);
    }
    return side.filter(index -> Plans.calls(node).isEmpty())
        .flatMap(index ->
            raise(Plans.child(node, index), call)
                .map(up -> new Raised(Plans.withChild(node, index, up.plan), up.conditions)));
  }

  /** Calls keep their order, since one may guard the next. */
  private static Optional<Raised> outOf(Filter filter, Expression call) {
    Raised below = raise(filter.child(), call).orElse(new Raised(filter.child(), List.of()));
    List<Expression> raised = new ArrayList<>(below.conditions);
    List<Expression> staying = new ArrayList<>();
    for (Expression condition : Expressions.conjuncts(filter.condition())) {
      boolean moves =
          raised.isEmpty()
              ? condition.exists(call::semanticEquals)
              : Expressions.hasCall(condition);
      (moves ? raised : staying).add(condition);
    }
    return raised.isEmpty()
        ? Optional.empty()
        : Optional.of(new Raised(Plans.filter(staying, below.plan), raised));
  }

  /**
   * Over a node that lists its columns.
   *
   * @param argument where that list stands in the node's constructor
   * @param usable the child's columns on which a filter means the same above the node as below it
   */
  private static Optional<Raised> over(
      LogicalPlan node,
      int argument,
      List<NamedExpression> columns,
      Expression call,
      AttributeSet usable) {
    Expression inlined = Expressions.inline(call, columns);
    // Any other call here must go on seeing only the rows that pass.
    if (!Plans.calls(node).stream().allMatch(own -> inlined.exists(own::semanticEquals))) {
      return Optional.empty();
    }
    return raise(Plans.child(node, 0), inlined)
        .filter(up -> references(up.conditions).subsetOf(usable))
        .map(up -> {
          List<Expression> conditions =
              up.conditions.stream().map(c -> Expressions.replace(c, inlined, call)).toList();
          List<NamedExpression> widened =
              Plans.adding(columns, Seqs.toList(references(conditions).toSeq()));
          LogicalPlan moved = Plans.withChild(node, 0, up.plan);
          return new Raised(Plans.withArgument(moved, argument, Seqs.of(widened)), conditions);
        });
  }

  private static AttributeSet references(List<Expression> conditions) {
    return Expressions.allOf(conditions).get().references();
  }
}
