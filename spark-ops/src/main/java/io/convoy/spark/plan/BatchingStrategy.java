package io.convoy.spark.plan;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/**
 * Plans each {@link ConvoyBatch}, together with the projection and filters above it: they tell
 * which columns must wait on the heap while a batch runs.
 */
public final class BatchingStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan node) {
    if (node instanceof Project project && isBatched(project.child())) {
      return Seqs.of(
          List.of(
              new ProjectExec(project.projectList(), plan(project.child(), project.references()))));
    }
    return Seqs.of(isBatched(node) ? List.of(plan(node, node.outputSet())) : List.of());
  }

  private static boolean isBatched(LogicalPlan node) {
    return node instanceof ConvoyBatch
        || (node instanceof Filter filter && isBatched(filter.child()));
  }

  private SparkPlan plan(LogicalPlan node, AttributeSet needed) {
    if (!isBatched(node)) {
      return planLater(node);
    }
    if (node instanceof Filter filter) {
      return new FilterExec(
          filter.condition(), plan(filter.child(), needed.$plus$plus(filter.references())));
    }
    ConvoyBatch batch = (ConvoyBatch) node;
    List<Attribute> kept =
        Seqs.toList(batch.child.output()).stream().filter(needed::contains).toList();
    NamedExpression input =
        Expressions.column(Expressions.where(batch.guard, batch.call.child()), "input");
    SparkPlan child = plan(batch.child, needed.$plus$plus(batch.references()));
    if (!(input instanceof Attribute)) {
      child = new ProjectExec(Seqs.of(Plans.adding(kept, List.of(input))), child);
    }
    return new ConvoyExec(batch.call.over(input.toAttribute()), Seqs.of(kept), batch.result, child);
  }
}
