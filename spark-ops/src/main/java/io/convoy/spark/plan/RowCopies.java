package io.convoy.spark.plan;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Has rows copied on their way into and out of a {@link ConvoyExec} only where they must be. */
public final class RowCopies extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan node) {
    // Most operators take only Spark's own row format, which a projection writes.
    return givesLooseRows(node)
        ? new ProjectExec(Seqs.of(Seqs.toList(node.output())), below(node))
        : below(node);
  }

  private SparkPlan below(SparkPlan node) {
    if (node instanceof ConvoyExec exec
        && exec.readsBytes()
        && withoutSelection(exec.children().head()) instanceof ColumnarToRowExec conversion) {
      return exec.withNewChildren(Seqs.of(List.of(apply(conversion.child()))));
    }
    boolean takesLooseRows =
        node instanceof ProjectExec || node instanceof FilterExec || node instanceof ConvoyExec;
    return node.mapChildren(takesLooseRows ? this::below : this::apply);
  }

  /** A {@link ConvoyExec} picks its columns by itself. */
  private static SparkPlan withoutSelection(SparkPlan node) {
    return node instanceof ProjectExec project
            && Seqs.toList(project.projectList()).stream().allMatch(Attribute.class::isInstance)
        ? project.child()
        : node;
  }

  private static boolean givesLooseRows(SparkPlan node) {
    return node instanceof ConvoyExec
        || (node instanceof FilterExec filter && givesLooseRows(filter.child()));
  }
}
