package io.convoy.spark.plan;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** What Scala would generate for an interpreted expression with one child. */
public abstract class JavaExpression extends Expression implements CodegenFallback, Serializable {
  private static final long serialVersionUID = 1L;

  protected final Expression child;

  protected JavaExpression(Expression child) {
    this.child = child;
  }

  /** The constructor's arguments, from which Catalyst makes copies. */
  protected abstract List<Object> fields();

  protected abstract JavaExpression over(Expression newChild);

  public Expression child() {
    return child;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode code) {
    return CodegenFallback.super.doGenCode(context, code);
  }

  @Override
  public Seq<Expression> children() {
    return Seqs.of(List.of(child));
  }

  /** Overrides Spark's method under Scala 2.12. */
  @SuppressWarnings("MissingOverride")
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> children) {
    return over(Seqs.toList(children).get(0));
  }

  /** Overrides it under Scala 2.13. */
  @SuppressWarnings("MissingOverride")
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return over(Seqs.toList(children).get(0));
  }

  @Override
  public int productArity() {
    return fields().size();
  }

  @Override
  public Object productElement(int index) {
    return fields().get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JavaExpression expression
        && canEqual(other)
        && expression.fields().equals(fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
