package io.convoy.spark.plan;

import static io.convoy.spark.plan.Expressions.TRUE;
import static io.convoy.spark.plan.Expressions.both;
import static io.convoy.spark.plan.Expressions.hasCall;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NaNvl;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Replaces the calls in expressions by columns, which it adds to the plan that the expressions
 * read. Each call has a guard: the condition under which Spark would have reached it. Other rows
 * never go to the device, so they cost nothing and cannot fail.
 */
final class Lifter {
  private LogicalPlan plan;

  Lifter(LogicalPlan plan) {
    this.plan = plan;
  }

  LogicalPlan plan() {
    return plan;
  }

  Expression lift(Expression expression, Expression guard) {
    if (!hasCall(expression) || expression instanceof LambdaFunction) {
      return expression;
    }
    if (expression instanceof ConvoyCall call && canEvaluate(call, guard)) {
      return result(withLiftedInput(call, guard), guard);
    }
    if (expression instanceof AggregateExpression aggregate && aggregate.filter().isDefined()) {
      Expression filter = pin(lift(aggregate.filter().get(), guard), guard);
      return aggregate.withNewChildren(
          Seqs.of(List.of(lift(aggregate.aggregateFunction(), both(guard, filter)), filter)));
    }
    if (expression instanceof If || expression instanceof CaseWhen) {
      return branches(expression, guard);
    }
    if (expression instanceof And
        || expression instanceof Or
        || expression instanceof Coalesce
        || expression instanceof NaNvl) {
      return untilDecided(expression, guard);
    }
    return expression.mapChildren(child -> lift(child, guard));
  }

  /** The children are pairs of a condition and a value, and perhaps a last value. */
  private Expression branches(Expression expression, Expression guard) {
    List<Expression> parts = new ArrayList<>(Seqs.toList(expression.children()));
    Expression reached = guard;
    for (int i = 0; i < parts.size(); i += 2) {
      Expression condition = liftPart(parts, i, reached);
      if (i + 1 < parts.size()) {
        parts.set(i + 1, lift(parts.get(i + 1), both(reached, condition)));
        reached = both(reached, notTrue(condition));
      }
    }
    return expression.withNewChildren(Seqs.of(parts));
  }

  /** Each child is evaluated only if those before it left the answer open. */
  private Expression untilDecided(Expression expression, Expression guard) {
    List<Expression> parts = new ArrayList<>(Seqs.toList(expression.children()));
    Expression reached = guard;
    for (int i = 0; i < parts.size(); i++) {
      Expression part = liftPart(parts, i, reached);
      // In a join, a call for each row of one side beats a call for each pair. SQL promises no
      // order
      // within AND and OR.
      if (Plans.offers(plan, part) || !(expression instanceof And || expression instanceof Or)) {
        reached = both(reached, leavesOpen(expression, part));
      }
    }
    return expression.withNewChildren(Seqs.of(parts));
  }

  private static Expression leavesOpen(Expression whole, Expression part) {
    if (whole instanceof Coalesce) {
      return new IsNull(part);
    }
    if (whole instanceof NaNvl) {
      return new IsNaN(part);
    }
    return notTrue(whole instanceof And ? new Not(part) : part);
  }

  private Expression liftPart(List<Expression> parts, int index, Expression guard) {
    Expression part = lift(parts.get(index), guard);
    boolean guardsCall = parts.stream().skip(index + 1L).anyMatch(Expressions::hasCall);
    parts.set(index, guardsCall ? pin(part, guard) : part);
    return parts.get(index);
  }

  /** A guard is evaluated twice, so one that is random or costly becomes a column first. */
  private Expression pin(Expression value, Expression guard) {
    if ((value.deterministic() && !hasCall(value)) || !canEvaluate(value, guard)) {
      return value;
    }
    NamedExpression column = Expressions.column(Expressions.where(guard, value), "guard");
    plan = Plans.selectAs(plan, List.of(column), plan);
    return column.toAttribute();
  }

  /** An inner call joins the outer one, unless its own result is there already. */
  private ConvoyCall withLiftedInput(ConvoyCall call, Expression guard) {
    if (!(call.child() instanceof ConvoyCall child)) {
      return call.over(lift(call.child(), guard));
    }
    ConvoyCall inner = withLiftedInput(child, guard);
    ConvoyCall fused = call.over(inner).fused();
    return fused.child() instanceof ConvoyCall || EarlierResults.in(plan, inner, guard).complete()
        ? call.over(result(inner, guard))
        : fused;
  }

  private Expression result(ConvoyCall call, Expression guard) {
    EarlierResults earlier = EarlierResults.in(plan, call, guard);
    plan = earlier.plan();
    List<Expression> results = new ArrayList<>(earlier.columns());
    if (!earlier.complete()) {
      Expression missing = results.isEmpty() ? guard : both(new IsNull(anyOf(results)), guard);
      Attribute result =
          Expressions.column(Expressions.where(missing, call), "result").toAttribute();
      plan = new ConvoyBatch(call, missing, result, plan);
      results.add(result);
    }
    return anyOf(results);
  }

  /** False in a join's condition, for what reads the other side. */
  private boolean canEvaluate(Expression expression, Expression guard) {
    return Plans.offers(plan, expression) && Plans.offers(plan, guard);
  }

  private static Expression anyOf(List<Expression> results) {
    return results.size() == 1 ? results.get(0) : new Coalesce(Seqs.of(results));
  }

  private static Expression notTrue(Expression condition) {
    if (condition.nullable()) {
      return new Not(new EqualNullSafe(condition, TRUE));
    }
    return condition instanceof Not not ? not.child() : new Not(condition);
  }
}
