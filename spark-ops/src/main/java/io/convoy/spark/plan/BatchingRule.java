package io.convoy.spark.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.Metadata;
import scala.Option;

/**
 * Moves Convoy's calls out of projections and filters, into {@link ConvoyExec} nodes below them.
 */
public final class BatchingRule extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    // A projection and its filter are taken together, so that a call in both runs once.
    SparkPlan below = plan instanceof ProjectExec project ? project.child() : plan;
    List<Expression> conditions =
        below instanceof FilterExec filter ? conjuncts(filter.condition()) : List.of();
    List<?> named =
        plan instanceof ProjectExec project
            ? Seqs.toList(project.projectList())
            : Seqs.toList(plan.output());
    List<Expression> columns = named.stream().map(Expression.class::cast).toList();
    if (Stream.concat(conditions.stream(), columns.stream())
        .allMatch(expression -> firstCall(expression).isEmpty())) {
      return plan.mapChildren(this::apply);
    }
    SparkPlan lifted =
        lift(
            conditions,
            columns,
            apply(below instanceof FilterExec filter ? filter.child() : below));
    lifted.copyTagsFrom(plan);
    return lifted;
  }

  private static SparkPlan lift(
      List<Expression> conditions, List<Expression> columns, SparkPlan source) {
    // Conditions without a call go first, which spares the device the rows that they drop.
    List<Expression> pending = new ArrayList<>(conditions);
    if (pending.stream().allMatch(Expression::deterministic)) {
      pending.sort(
          Comparator.comparing(condition -> condition.exists(ConvoyCall.class::isInstance)));
    }
    pending.addAll(columns);
    SparkPlan plan = source;
    while (pending.size() > columns.size()) {
      plan = compute(pending, 0, plan);
      plan = new FilterExec(pending.remove(0), plan);
    }
    for (int i = 0; i < pending.size(); i++) {
      plan = compute(pending, i, plan);
    }
    return project(pending, plan);
  }

  /** Adds a node for each call in one pending expression, and has all of them use its result. */
  private static SparkPlan compute(List<Expression> pending, int index, SparkPlan source) {
    SparkPlan plan = source;
    for (Optional<ConvoyCall> next = firstCall(pending.get(index));
        next.isPresent();
        next = firstCall(pending.get(index))) {
      ConvoyCall call = next.get();
      Attribute result = named(call, "result").toAttribute();
      pending.replaceAll(expression -> replace(expression, call, result));
      List<Attribute> kept =
          Seqs.toList(plan.output()).stream()
              .filter(
                  column ->
                      pending.stream()
                          .anyMatch(expression -> expression.references().contains(column)))
              .toList();
      plan = batch(call.fused(), kept, result, plan);
    }
    return plan;
  }

  private static SparkPlan batch(
      ConvoyCall call, List<Attribute> kept, Attribute result, SparkPlan source) {
    NamedExpression input =
        call.child() instanceof Attribute column ? column : named(call.child(), "input");
    Set<Expression> needed = new LinkedHashSet<>(kept);
    needed.add((Expression) input);
    // The input may itself hold calls that could not be joined with this one.
    SparkPlan feed = lift(List.of(), List.copyOf(needed), source);
    return new ConvoyExec(call.over(input.toAttribute()), Seqs.of(kept), result, feed);
  }

  /** The outermost call that every row reaches. One behind a condition must not run unasked. */
  private static Optional<ConvoyCall> firstCall(Expression expression) {
    if (expression instanceof ConvoyCall call) {
      return Optional.of(call);
    }
    List<Expression> reached = Seqs.toList(expression.children());
    if (expression instanceof ConditionalExpression conditional) {
      reached = Seqs.toList(conditional.alwaysEvaluatedInputs());
    } else if (expression instanceof And || expression instanceof Or) {
      reached = reached.subList(0, 1);
    } else if (expression instanceof LambdaFunction || expression instanceof TryEval) {
      reached = List.of();
    }
    return reached.stream().map(BatchingRule::firstCall).flatMap(Optional::stream).findFirst();
  }

  @SuppressWarnings("ReferenceEquality") // A call on random input equals only itself.
  private static Expression replace(Expression expression, ConvoyCall call, Attribute result) {
    return expression == call || expression.semanticEquals(call)
        ? result
        : expression.mapChildren(child -> replace(child, call, result));
  }

  private static List<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.concat(conjuncts(and.left()).stream(), conjuncts(and.right()).stream()).toList()
        : List.of(condition);
  }

  private static SparkPlan project(List<Expression> columns, SparkPlan child) {
    return new ProjectExec(
        Seqs.of(columns.stream().map(NamedExpression.class::cast).toList()), child);
  }

  private static Alias named(Expression expression, String name) {
    return new Alias(
        expression,
        "convoy_" + name,
        NamedExpression.newExprId(),
        Seqs.of(List.of()),
        Option.<Metadata>empty(),
        Seqs.of(List.of()));
  }
}
