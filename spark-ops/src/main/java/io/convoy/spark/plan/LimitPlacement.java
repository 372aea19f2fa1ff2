package io.convoy.spark.plan;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/** Has a limit drop its rows before a call sees them. Spark puts projections below limits. */
final class LimitPlacement {
  /** What follows a limit runs in one task, which more rows than this would keep too busy. */
  private static final int MOST_ROWS_FOR_ONE_TASK = 10_000;

  /** A top-N holds its rows on the heap, and inputs tend to be far larger than results. */
  private static final int MOST_INPUTS_TO_RANK = 100;

  /** Projections, from the top down, and the plan that they read. */
  private record Stack(List<Project> projections, LogicalPlan base) {
    static Stack of(LogicalPlan plan) {
      List<Project> projections = new ArrayList<>();
      LogicalPlan base = plan;
      while (base instanceof Project project
          && Seqs.toList(project.expressions()).stream().allMatch(e -> e.deterministic())) {
        projections.add(project);
        base = project.child();
      }
      return new Stack(projections, base);
    }

    boolean hasCall() {
      return projections.stream().anyMatch(project -> !Plans.calls(project).isEmpty());
    }

    LogicalPlan over(LogicalPlan newBase) {
      LogicalPlan plan = newBase;
      for (int i = projections.size() - 1; i >= 0; i--) {
        plan = Plans.withChild(projections.get(i), 0, plan);
      }
      return plan;
    }
  }

  private LimitPlacement() {}

  static LogicalPlan apply(LogicalPlan root) {
    return place(root, /* collected= */ true);
  }

  private static LogicalPlan place(LogicalPlan node, boolean collected) {
    if (node instanceof GlobalLimit global
        && (global.child() instanceof Offset offset ? offset.child() : global.child())
            instanceof LocalLimit local
        && local.limitExpr() instanceof Literal literal
        && literal.value() instanceof Integer rows) {
      Stack stack = Stack.of(local.child());
      if (rows <= MOST_INPUTS_TO_RANK && stack.base instanceof Sort sort && sort.global()) {
        stack = Stack.of(stack.over(sortFirst(sort)));
      }
      if (stack.hasCall()) {
        LogicalPlan base = place(stack.base, /* collected= */ false);
        // Spark collects a limit from one partition after another, which is better still.
        if ((base instanceof Sort sort && sort.global())
            || (!collected && !node.isStreaming() && rows <= MOST_ROWS_FOR_ONE_TASK)) {
          return stack.over(limit(global, base));
        }
        LogicalPlan first = base instanceof LocalLimit ? base : new LocalLimit(literal, base);
        return limit(global, stack.over(first));
      }
    }
    return node.mapChildren(child -> place(child, /* collected= */ false));
  }

  /** The nodes of a limit, over another plan. */
  private static LogicalPlan limit(LogicalPlan node, LogicalPlan plan) {
    return Plans.withChild(
        node, 0, node instanceof LocalLimit ? plan : limit(Plans.child(node, 0), plan));
  }

  /** Moves a sort below the calls that its order does not depend on. */
  private static LogicalPlan sortFirst(Sort sort) {
    Stack below = Stack.of(sort.child());
    LogicalPlan moved = sort;
    for (Project project : below.projections) {
      moved =
          Plans.mapExpressions(
              moved, order -> Expressions.inline(order, Seqs.toList(project.projectList())));
    }
    return below.hasCall() && Plans.calls(moved).isEmpty()
        ? below.over(Plans.withChild(moved, 0, below.base))
        : sort;
  }
}
