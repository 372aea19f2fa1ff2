package io.convoy.spark.plan;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;

/**
 * What a plan has already computed of a call.
 *
 * @param plan the plan, with {@code columns} after its own
 * @param columns each holds the call's result or null
 * @param complete whether they cover all the rows asked for
 */
record EarlierResults(LogicalPlan plan, List<Attribute> columns, boolean complete) {
  /** Nodes that pass on any column that their child gains. */
  private static final List<Class<?>> PASSING =
      List.of(
          BaseEvalPython.class,
          ConvoyBatch.class,
          Filter.class,
          Generate.class,
          GlobalLimit.class,
          LocalLimit.class,
          Offset.class,
          RebalancePartitions.class,
          RepartitionOperation.class,
          Sample.class,
          Sort.class,
          Window.class,
          WindowGroupLimit.class);

  /** Looks for the call's results for the rows where {@code guard} is true. */
  static EarlierResults in(LogicalPlan plan, Expression call, Expression guard) {
    if (!plan.exists(ConvoyBatch.class::isInstance)) {
      return none(plan);
    }
    if (plan instanceof ConvoyBatch batch && batch.call.semanticEquals(call)) {
      if (batch.guard.equals(Expressions.TRUE) || batch.guard.semanticEquals(guard)) {
        return new EarlierResults(plan, List.of(batch.result), true);
      }
      EarlierResults below = through(plan, 0, call, guard);
      return new EarlierResults(
          below.plan,
          Stream.concat(below.columns.stream(), Stream.of(batch.result)).toList(),
          below.complete);
    }
    if (plan instanceof Project project) {
      List<NamedExpression> list = Seqs.toList(project.projectList());
      EarlierResults below =
          in(project.child(), Expressions.inline(call, list), Expressions.inline(guard, list));
      return below.under(plan, new Project(Seqs.of(Plans.adding(list, below.columns)), below.plan));
    }
    Optional<Integer> side =
        plan instanceof Join join
            ? Plans.preservedSide(join, call)
            : Optional.of(0).filter(only -> PASSING.stream().anyMatch(c -> c.isInstance(plan)));
    return side.map(index -> through(plan, index, call, guard)).orElse(none(plan));
  }

  private static EarlierResults through(
      LogicalPlan node, int side, Expression call, Expression guard) {
    EarlierResults below = in(Plans.child(node, side), call, guard);
    return below.under(
        node, Plans.selectAs(node, below.columns, Plans.withChild(node, side, below.plan)));
  }

  private EarlierResults under(LogicalPlan original, LogicalPlan widened) {
    return columns.isEmpty() ? none(original) : new EarlierResults(widened, columns, complete);
  }

  private static EarlierResults none(LogicalPlan plan) {
    return new EarlierResults(plan, List.of(), false);
  }
}
