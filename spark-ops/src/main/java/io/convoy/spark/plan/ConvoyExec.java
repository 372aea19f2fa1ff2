package io.convoy.spark.plan;

import io.convoy.spark.executor.Settings;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.BinaryType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Computes one call in batches. It gives each row's kept columns and its result, in order. */
public final class ConvoyExec extends SparkPlan {
  private static final long serialVersionUID = 1L;

  private final ConvoyCall call;
  private final scala.collection.Seq<Attribute> kept;
  private final Attribute result;
  private final SparkPlan child;
  private @Nullable BatchMetrics batchMetrics;

  /** The call's input must be one of the child's columns. */
  public ConvoyExec(
      ConvoyCall call, scala.collection.Seq<Attribute> kept, Attribute result, SparkPlan child) {
    this.call = call;
    this.kept = kept;
    this.result = result;
    this.child = child;
  }

  boolean readsBytes() {
    return call.child().dataType() instanceof BinaryType;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    // Locals, so that the task does not capture this plan.
    Seq<Attribute> columns = Seqs.of(Seqs.toList(child.output()));
    Seq<Expression> keptColumns = Seqs.of(Seqs.toList(kept));
    int inputAt =
        Seqs.toList(columns).stream()
            .map(Attribute::exprId)
            .toList()
            .indexOf(((Attribute) call.child()).exprId());
    BatchingIterator.Job job =
        new BatchingIterator.Job(
            call.program(), inputAt, call.child().dataType(), Settings.ofSession(), batchMetrics());
    return childRows()
        .<InternalRow>mapPartitions(
            rows ->
                BatchingIterator.forTask(
                    job, untilKilled(rows), UnsafeProjection.create(keptColumns, columns)),
            true)
        .rdd();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return batchMetrics().byName();
  }

  @Override
  public Seq<Attribute> output() {
    return Seqs.of(Stream.concat(Seqs.toList(kept).stream(), Stream.of(result)).toList());
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(result);
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return Seqs.of(Seqs.toList(child.outputOrdering()));
  }

  @Override
  public Seq<SparkPlan> children() {
    return Seqs.of(List.of(child));
  }

  /** Overrides Spark's method under Scala 2.12. */
  @SuppressWarnings("MissingOverride")
  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return new ConvoyExec(call, kept, result, Seqs.toList(children).get(0));
  }

  /** Overrides it under Scala 2.13. */
  @SuppressWarnings("MissingOverride")
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return withNewChildrenInternal((scala.collection.IndexedSeq<SparkPlan>) children);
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
    return other instanceof ConvoyExec;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ConvoyExec exec && exec.fields().equals(fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  private JavaRDD<InternalRow> childRows() {
    return child.supportsRowBased()
        ? child.execute().toJavaRDD()
        : child.executeColumnar().toJavaRDD().flatMap(BorrowedBytes::rowsOf);
  }

  /** Not every source looks out for a cancelled job. */
  private static Iterator<InternalRow> untilKilled(Iterator<InternalRow> rows) {
    TaskContext task = TaskContext.get();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        task.killTaskIfInterrupted();
        return rows.hasNext();
      }

      @Override
      public InternalRow next() {
        return rows.next();
      }
    };
  }

  /** The constructor's arguments, from which Catalyst makes copies. */
  private List<Object> fields() {
    return List.of(call, kept, result, child);
  }

  private synchronized BatchMetrics batchMetrics() {
    if (batchMetrics == null) {
      batchMetrics = BatchMetrics.create(sparkContext());
    }
    return batchMetrics;
  }
}
