package io.convoy.spark.plan;

import static io.convoy.spark.plan.Expressions.TRUE;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.optimizer.CollapseProject;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.optimizer.RemoveNoopOperators;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Moves calls out of the nodes that use them, into {@link ConvoyBatch} nodes. It must be the
 * optimiser's last rule, because Spark pushes nothing through a node that it does not know.
 */
public final class BatchingRule extends Rule<LogicalPlan> {
  /** Nodes whose expressions read the rows of their one child. */
  private static final List<Class<?>> READING =
      List.of(
          Aggregate.class,
          BaseEvalPython.class,
          Expand.class,
          Generate.class,
          Project.class,
          RebalancePartitions.class,
          RepartitionByExpression.class,
          Sort.class,
          Window.class);

  @Override
  public LogicalPlan apply(LogicalPlan root) {
    // A subquery is optimised on its own first, and again within its query.
    if (root instanceof Subquery) {
      return root;
    }
    LogicalPlan plan = inSubqueries(root);
    if (!plan.exists(node -> !(node instanceof ConvoyBatch) && !Plans.calls(node).isEmpty())) {
      return plan;
    }
    plan = FilterPlacement.apply(JoinConditions.place(splitAggregates(plan)));
    plan = lift(LimitPlacement.apply(plan));
    return ParquetBatches.apply(RepeatedReads.apply(tidy(plan)));
  }

  private static LogicalPlan tidy(LogicalPlan plan) {
    return RemoveNoopOperators.apply(CollapseProject.apply(ColumnPruning.apply(plan)));
  }

  private LogicalPlan inSubqueries(LogicalPlan node) {
    return Plans.mapExpressions(node.mapChildren(this::inSubqueries), this::inSubqueries);
  }

  private Expression inSubqueries(Expression expression) {
    if (expression instanceof SubqueryExpression subquery) {
      LogicalPlan batched = apply(subquery.plan());
      return batched.fastEquals(subquery.plan()) ? subquery : subquery.withNewPlan(batched);
    }
    return expression.mapChildren(this::inSubqueries);
  }

  private static LogicalPlan lift(LogicalPlan original) {
    LogicalPlan node = original.mapChildren(BatchingRule::lift);
    LogicalPlan lifted = node;
    if (Plans.calls(node).isEmpty()) {
      return node;
    } else if (node instanceof Filter filter) {
      lifted = liftConditions(filter);
    } else if (node instanceof Join join) {
      lifted = JoinConditions.lift(join);
    } else if (READING.stream().anyMatch(type -> type.isInstance(node))) {
      Lifter lifter = new Lifter(Plans.child(node, 0));
      lifted = Plans.mapExpressions(node, expression -> lifter.lift(expression, TRUE));
      lifted = Plans.withChild(lifted, 0, lifter.plan());
    }
    return Plans.selectAs(node, List.of(), lifted);
  }

  /** Each call sees only the rows that passed the conditions before it, and the cheap ones. */
  private static LogicalPlan liftConditions(Filter filter) {
    List<Expression> conditions = new ArrayList<>(Expressions.conjuncts(filter.condition()));
    if (filter.condition().deterministic()) {
      conditions.sort(Comparator.comparing(Expressions::hasCall));
    }
    LogicalPlan plan = filter.child();
    List<Expression> ready = new ArrayList<>();
    for (Expression condition : conditions) {
      if (Expressions.hasCall(condition)) {
        Lifter lifter = new Lifter(Plans.filter(ready, plan));
        ready = new ArrayList<>(List.of(lifter.lift(condition, TRUE)));
        plan = lifter.plan();
      } else {
        ready.add(condition);
      }
    }
    return Plans.filter(ready, plan);
  }

  /** Moves calls on a group's key or its aggregates into a projection after the aggregation. */
  private static LogicalPlan splitAggregates(LogicalPlan original) {
    LogicalPlan node = original.mapChildren(BatchingRule::splitAggregates);
    if (!(node instanceof Aggregate aggregate) || Plans.calls(node).isEmpty()) {
      return node;
    }
    List<Expression> keys = Seqs.toList(aggregate.groupingExpressions());
    Predicate<Expression> grouped =
        part ->
            part instanceof AggregateExpression
                || part instanceof Attribute
                || keys.stream().anyMatch(part::semanticEquals);
    List<NamedExpression> inner = new ArrayList<>();
    List<NamedExpression> outer = new ArrayList<>();
    for (NamedExpression column : Seqs.toList(aggregate.aggregateExpressions())) {
      outer.add(
          column instanceof Alias alias
              ? (Alias) alias.mapChildren(child -> extract(child, grouped, inner))
              : (Attribute) extract((Attribute) column, grouped, inner));
    }
    return outer.stream().anyMatch(column -> Expressions.hasCall((Expression) column))
        ? new Project(Seqs.of(outer), Plans.withArgument(node, 1, Seqs.of(inner)))
        : node;
  }

  private static Expression extract(
      Expression expression, Predicate<Expression> wanted, List<NamedExpression> columns) {
    if (!wanted.test(expression)) {
      return expression.mapChildren(child -> extract(child, wanted, columns));
    }
    for (NamedExpression column : columns) {
      if (Expressions.inline(column.toAttribute(), columns).semanticEquals(expression)) {
        return column.toAttribute();
      }
    }
    columns.add(Expressions.column(expression, "group"));
    return columns.get(columns.size() - 1).toAttribute();
  }
}
