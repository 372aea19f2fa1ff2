package io.convoy.spark.plan;

import io.convoy.engine.Batch;
import io.convoy.image.ImageDecoder;
import io.convoy.spark.executor.Settings;
import io.convoy.tensor.BadInputException;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/**
 * Any of Convoy's functions. It stays a scalar expression through the optimiser, which so prunes
 * columns and pushes filters past it as usual. {@link BatchingRule} then lifts it out; where that
 * cannot, it runs a row at a time.
 *
 * <p>It is marked {@link Unevaluable}, although it can be evaluated, because that is what stops the
 * optimiser from running it on the driver over {@code VALUES} and local DataFrames.
 */
public final class ConvoyCall extends JavaExpression implements Unevaluable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final Program program;

  public ConvoyCall(Expression child, String name, Program program) {
    super(child);
    this.name = name;
    this.program = program;
  }

  public Program program() {
    return program;
  }

  @Override
  protected ConvoyCall over(Expression input) {
    return new ConvoyCall(input, name, program);
  }

  /** Joins calls that the optimiser brought together, such as successive {@code withColumn}s. */
  ConvoyCall fused() {
    if (child instanceof ConvoyCall call) {
      ConvoyCall inner = call.fused();
      if (inner.program.nullsBadRows() == program.nullsBadRows()
          && inner.program.joins(inner.program.onError())) {
        return new ConvoyCall(
            inner.child,
            name,
            inner.program.then(program.stages(), program.output(), program.onError()));
      }
    }
    return this;
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    Object value = child.eval(row);
    if (value == null) {
      return null;
    }
    String origin = program.input().origin(value);
    try (Batch batch = program.newBatch()) {
      int index =
          batch.add(
              program.input().read(value, new ImageDecoder(Settings.ofSession().maxPixels())));
      batch.start();
      return program.result(batch, index, origin, byte[]::new);
    } catch (BadInputException e) {
      if (program.nullsBadRows()) {
        return null;
      }
      throw program.describe(e, origin);
    }
  }

  /** From Spark 4.2 on, this keeps the optimiser from copying the call into filters. */
  @SuppressWarnings("MissingOverride")
  public boolean expensive() {
    return true;
  }

  /** Passing for a UDF keeps Spark from running it once more to build a join's Bloom filter. */
  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Seqs.of(List.of(TreePattern.SCALA_UDF()));
  }

  @Override
  public boolean foldable() {
    return false;
  }

  @Override
  public boolean nullable() {
    return child.nullable() || program.nullsBadRows();
  }

  @Override
  public DataType dataType() {
    return program.output().dataType();
  }

  @Override
  public String prettyName() {
    return name;
  }

  @Override
  public String toString() {
    return name + "(" + child + ", " + program + ")";
  }

  @Override
  protected List<Object> fields() {
    return List.of(child, name, program);
  }
}
