package io.convoy.spark.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.LeftExistence;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/** Small operations on Catalyst's logical plans. */
final class Plans {
  private Plans() {}

  static LogicalPlan child(LogicalPlan node, int index) {
    return Seqs.toList(node.children()).get(index);
  }

  static LogicalPlan withChild(LogicalPlan node, int index, LogicalPlan child) {
    List<LogicalPlan> children = new ArrayList<>(Seqs.toList(node.children()));
    children.set(index, child);
    return node.withNewChildren(Seqs.of(children));
  }

  /** A copy with one constructor argument changed. The others differ between versions of Spark. */
  static LogicalPlan withArgument(LogicalPlan node, int index, Object value) {
    return node.makeCopy(
        IntStream.range(0, node.productArity())
            .mapToObj(i -> i == index ? value : node.productElement(i))
            .toArray());
  }

  static LogicalPlan mapExpressions(LogicalPlan node, UnaryOperator<Expression> change) {
    return (LogicalPlan) node.mapExpressions(change::apply);
  }

  /** The calls in this node's own expressions. */
  static List<ConvoyCall> calls(LogicalPlan node) {
    return Seqs.toList(node.expressions()).stream().flatMap(Expressions::calls).toList();
  }

  static LogicalPlan filter(List<Expression> conditions, LogicalPlan child) {
    return conditions.isEmpty() ? child : new Filter(Expressions.allOf(conditions).get(), child);
  }

  /** The columns of {@code original}, and then any of {@code more} that it lacks. */
  static LogicalPlan selectAs(
      LogicalPlan original, List<? extends NamedExpression> more, LogicalPlan child) {
    List<NamedExpression> columns = adding(Seqs.toList(original.output()), more);
    return columns.equals(Seqs.toList(child.output()))
        ? child
        : new Project(Seqs.of(columns), child);
  }

  static List<NamedExpression> adding(
      List<? extends NamedExpression> columns, List<? extends NamedExpression> more) {
    return Stream.<NamedExpression>concat(
            columns.stream(),
            more.stream()
                .filter(
                    one -> columns.stream().noneMatch(old -> old.exprId().equals(one.exprId()))))
        .toList();
  }

  /** The side that has all of an expression's columns, if the join never pads it with nulls. */
  static Optional<Integer> preservedSide(Join join, Expression expression) {
    boolean inner = join.joinType() instanceof InnerLike;
    boolean left =
        inner
            || join.joinType().equals(LeftOuter$.MODULE$)
            || LeftExistence.unapply(join.joinType()).isDefined();
    if (left && offers(join.left(), expression)) {
      return Optional.of(0);
    }
    boolean right = inner || join.joinType().equals(RightOuter$.MODULE$);
    return right && offers(join.right(), expression) ? Optional.of(1) : Optional.empty();
  }

  static boolean offers(LogicalPlan plan, Expression expression) {
    return expression.references().subsetOf(plan.outputSet());
  }
}
