package io.convoy.spark.plan;

import static io.convoy.spark.plan.Expressions.hasCall;
import static io.convoy.spark.plan.Plans.offers;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Calls that decide which rows a join pairs. */
final class JoinConditions {
  private JoinConditions() {}

  /**
   * Splits an inner join's conditions, and those of the filter on it. A call stays in the join to
   * be run on each row of one side, if it makes a key or if every pair would otherwise reach it.
   * Any other waits for the rows that the keys let through.
   */
  static LogicalPlan place(LogicalPlan node) {
    LogicalPlan below =
        node instanceof Filter filter && filter.condition().deterministic() ? filter.child() : node;
    if (!(below instanceof Join join && join.joinType() instanceof InnerLike)
        || (Plans.calls(node).isEmpty() && Plans.calls(join).isEmpty())) {
      return node.mapChildren(JoinConditions::place);
    }
    List<Expression> all = new ArrayList<>(conditions(join));
    if (node instanceof Filter filter) {
      all.addAll(Expressions.conjuncts(filter.condition()));
    }
    boolean keyed = all.stream().anyMatch(condition -> isKey(join, condition));
    Predicate<Expression> oneSided =
        call -> offers(join.left(), call) || offers(join.right(), call);
    Map<Boolean, List<Expression>> inJoin =
        all.stream()
            .collect(
                Collectors.partitioningBy(condition ->
                    !hasCall(condition)
                        || isKey(join, condition)
                        || (!keyed && Expressions.calls(condition).allMatch(oneSided))));
    return Plans.filter(
        inJoin.getOrDefault(false, List.of()),
        copy(join, place(join.left()), place(join.right()), inJoin.getOrDefault(true, List.of())));
  }

  /** Computes each call on the side that it reads. */
  static LogicalPlan lift(Join join) {
    Lifter left = new Lifter(join.left());
    Lifter right = new Lifter(join.right());
    List<Expression> conditions = lift(right, lift(left, conditions(join)));
    return copy(join, left.plan(), right.plan(), conditions);
  }

  private static List<Expression> lift(Lifter side, List<Expression> conditions) {
    Expression guard =
        conditions.stream()
            .filter(condition -> !hasCall(condition) && offers(side.plan(), condition))
            .reduce(Expressions.TRUE, Expressions::both);
    return conditions.stream().map(condition -> side.lift(condition, guard)).toList();
  }

  private static boolean isKey(Join join, Expression condition) {
    if (!(condition instanceof EqualTo || condition instanceof EqualNullSafe)) {
      return false;
    }
    Expression one = ((BinaryComparison) condition).left();
    Expression other = ((BinaryComparison) condition).right();
    return Stream.of(one, other).noneMatch(key -> key.references().isEmpty())
        && ((offers(join.left(), one) && offers(join.right(), other))
            || (offers(join.left(), other) && offers(join.right(), one)));
  }

  private static List<Expression> conditions(Join join) {
    return join.condition().isEmpty() ? List.of() : Expressions.conjuncts(join.condition().get());
  }

  private static LogicalPlan copy(
      Join join, LogicalPlan left, LogicalPlan right, List<Expression> conditions) {
    return Plans.withArgument(
        join.withNewChildren(Seqs.of(List.of(left, right))), 3, Expressions.allOf(conditions));
  }
}
