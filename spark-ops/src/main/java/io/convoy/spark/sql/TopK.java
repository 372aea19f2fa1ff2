package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;

import io.convoy.options.Options;
import io.convoy.spark.TopKOptions;
import io.convoy.spark.plan.JavaExpression;
import io.convoy.spark.rows.NestedArrays;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The highest scores of an array. Ties go to the lowest index, and NaN or null comes last. */
public final class TopK extends JavaExpression {
  private static final long serialVersionUID = 1L;
  private static final DataType RESULT =
      DataTypes.createArrayType(
          new StructType()
              .add("index", DataTypes.IntegerType, false)
              .add("label", DataTypes.StringType)
              .add("score", DataTypes.FloatType, false),
          false);

  /** {@code labels} is empty if there are none. */
  public record Ranking(int k, TopKOptions.Activation activation, List<String> labels)
      implements Serializable {}

  private final Ranking ranking;

  public TopK(Expression scores, Ranking ranking) {
    super(scores);
    this.ranking = ranking;
  }

  static TopK of(List<Expression> arguments, Options options) {
    Expression scores = arguments.get(0);
    require(
        scores.dataType() instanceof ArrayType array && array.elementType() instanceof NumericType,
        "Invalid scores of type %s: expected an array of numbers",
        scores.dataType().simpleString());
    require(
        arguments.get(1).dataType() instanceof IntegralType,
        "Invalid k of type %s: expected an integer",
        arguments.get(1).dataType().simpleString());
    long k = ((Number) Constants.value(arguments.get(1), "k")).longValue();
    require(k >= 1, "Invalid k %s: it must be at least 1", k);
    Ranking ranking =
        new Ranking(
            (int) Math.min(k, Integer.MAX_VALUE),
            options.choice("activation", TopKOptions.Activation.NONE),
            options.strings("labels").orElse(List.of()));
    options.rejectUnknown();
    return new TopK(
        Constants.cast(scores, new NestedArrays(1).castFrom(scores.dataType())), ranking);
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    if (!(child.eval(row) instanceof ArrayData array)) {
      return null;
    }
    float[] scores = new float[array.numElements()];
    for (int i = 0; i < scores.length; i++) {
      scores[i] = array.isNullAt(i) ? Float.NaN : array.getFloat(i);
    }
    List<String> labels = ranking.labels;
    require(
        labels.isEmpty() || labels.size() == scores.length,
        "Invalid labels: there are %s, but %s scores",
        labels.size(),
        scores.length);
    DoubleUnaryOperator activation = activation(scores);
    int[] best = best(scores, Math.min(ranking.k, scores.length));
    Object[] entries = new Object[best.length];
    for (int rank = 0; rank < best.length; rank++) {
      int i = best[rank];
      entries[rank] =
          new GenericInternalRow(
              new Object[] {
                i,
                labels.isEmpty() ? null : UTF8String.fromString(labels.get(i)),
                (float) activation.applyAsDouble(scores[i])
              });
    }
    return new GenericArrayData(entries);
  }

  /** Collects up to twice as many as it needs, then drops the worse half and raises the bar. */
  private static int[] best(float[] scores, int k) {
    long[] kept = new long[Math.min(2 * k, scores.length) + 1];
    int count = 0;
    long bar = Long.MAX_VALUE;
    for (int i = 0; i < scores.length; i++) {
      long key = key(scores[i], i);
      if (key < bar) {
        kept[count++] = key;
        if (count == kept.length) {
          Arrays.sort(kept);
          count = k;
          bar = kept[k - 1];
        }
      }
    }
    Arrays.sort(kept, 0, count);
    int[] best = new int[k];
    Arrays.setAll(best, rank -> (int) kept[rank]);
    return best;
  }

  /** Sorts the best first, and holds the index in its lower half. */
  private static long key(float score, int index) {
    // Subtraction makes both zeros +0, and NaN's bits come out above those of infinity.
    int bits = Float.floatToIntBits(0 - score);
    return (long) (bits ^ (bits >> 31 >>> 1)) << 32 | index;
  }

  private DoubleUnaryOperator activation(float[] scores) {
    return switch (ranking.activation) {
      case NONE -> score -> score;
      case SIGMOID -> score -> 1 / (1 + Math.exp(-score));
      case SOFTMAX -> softmax(scores);
    };
  }

  private static DoubleUnaryOperator softmax(float[] scores) {
    double highest = scores.length == 0 ? 0 : scores[best(scores, 1)[0]];
    double sum = 0;
    for (float score : scores) {
      sum += Float.isNaN(score) ? 0 : Math.exp(score - highest);
    }
    double total = sum;
    return score -> Math.exp(score - highest) / total;
  }

  @Override
  public boolean nullable() {
    return child.nullable();
  }

  @Override
  public DataType dataType() {
    return RESULT;
  }

  @Override
  public String prettyName() {
    return "convoy_top_k";
  }

  @Override
  public String toString() {
    return prettyName() + "(" + child + ", " + ranking.k + ")";
  }

  @Override
  protected List<Object> fields() {
    return List.of(child, ranking);
  }

  @Override
  protected JavaExpression over(Expression scores) {
    return new TopK(scores, ranking);
  }
}
