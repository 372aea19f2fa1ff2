package io.convoy.spark.plan;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import scala.Option;

/** Small operations on Catalyst's expressions. */
final class Expressions {
  static final Expression TRUE = new Literal(true, DataTypes.BooleanType);
  private static final Expression FALSE = new Literal(false, DataTypes.BooleanType);

  private Expressions() {}

  static boolean hasCall(Expression expression) {
    return expression.exists(ConvoyCall.class::isInstance);
  }

  /** Outer calls come before those in their input. */
  static Stream<ConvoyCall> calls(Expression expression) {
    return Stream.concat(
        expression instanceof ConvoyCall call ? Stream.of(call) : Stream.empty(),
        Seqs.toList(expression.children()).stream().flatMap(Expressions::calls));
  }

  static List<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.concat(conjuncts(and.left()).stream(), conjuncts(and.right()).stream()).toList()
        : List.of(condition);
  }

  static Option<Expression> allOf(List<Expression> conditions) {
    return Option.apply(conditions.stream().reduce(And::new).orElse(null));
  }

  /** Unlike with {@code AND}, Spark never evaluates a part of {@code second} ahead of its turn. */
  static Expression both(Expression first, Expression second) {
    return first.equals(TRUE) ? second : new If(first, second, FALSE);
  }

  /** The value where the guard is true, and null elsewhere. */
  static Expression where(Expression guard, Expression value) {
    return guard.equals(TRUE) ? value : new If(guard, value, new Literal(null, value.dataType()));
  }

  static Expression replace(Expression expression, Expression from, Expression to) {
    return expression.semanticEquals(from)
        ? to
        : expression.mapChildren(child -> replace(child, from, to));
  }

  /** An expression over {@code columns}, in terms of what those are computed from. */
  static Expression inline(Expression expression, List<NamedExpression> columns) {
    if (expression instanceof Attribute attribute) {
      for (NamedExpression column : columns) {
        if (column instanceof Alias alias && alias.exprId().equals(attribute.exprId())) {
          return alias.child();
        }
      }
    }
    return expression.mapChildren(child -> inline(child, columns));
  }

  /** A column that holds the expression, which is itself if it already is one. */
  static NamedExpression column(Expression expression, String name) {
    return expression instanceof Attribute attribute
        ? attribute
        : new Alias(
            expression,
            "convoy_" + name,
            NamedExpression.newExprId(),
            Seqs.of(List.of()),
            Option.<Metadata>empty(),
            Seqs.of(List.of()));
  }
}
