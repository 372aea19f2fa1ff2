package io.convoy.spark.plan;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Adds a call's result to each row for which the guard is true, and null to the others. */
public final class ConvoyBatch extends LogicalPlan implements Serializable {
  private static final long serialVersionUID = 1L;

  final ConvoyCall call;
  final Expression guard;
  final Attribute result;
  final LogicalPlan child;

  public ConvoyBatch(ConvoyCall call, Expression guard, Attribute result, LogicalPlan child) {
    this.call = call;
    this.guard = guard;
    this.result = result;
    this.child = child;
  }

  @Override
  public Seq<Attribute> output() {
    return Seqs.of(Stream.concat(Seqs.toList(child.output()).stream(), Stream.of(result)).toList());
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(result);
  }

  @Override
  public Option<Object> maxRows() {
    return child.maxRows();
  }

  @Override
  public Seq<LogicalPlan> children() {
    return Seqs.of(List.of(child));
  }

  /** Overrides Spark's method under Scala 2.12. */
  @SuppressWarnings("MissingOverride")
  public LogicalPlan withNewChildrenInternal(scala.collection.IndexedSeq<LogicalPlan> children) {
    return new ConvoyBatch(call, guard, result, Seqs.toList(children).get(0));
  }

  /** Overrides it under Scala 2.13. */
  @SuppressWarnings("MissingOverride")
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<LogicalPlan>) children);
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
    return other instanceof ConvoyBatch;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ConvoyBatch batch && batch.fields().equals(fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  private List<Object> fields() {
    return List.of(call, guard, result, child);
  }
}
