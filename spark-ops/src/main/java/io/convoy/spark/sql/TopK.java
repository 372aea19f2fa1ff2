package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;

import io.convoy.options.Options;
import io.convoy.spark.TopKOptions;
import io.convoy.spark.plan.JavaExpression;
import io.convoy.spark.rows.NestedArrays;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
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
    return new GenericArrayData(
        best(scores).stream()
            .map(
                i ->
                    new GenericInternalRow(
                        new Object[] {
                          i,
                          labels.isEmpty() ? null : UTF8String.fromString(labels.get(i)),
                          (float) activation.applyAsDouble(scores[i])
                        }))
            .toArray());
  }

  /** By insertion, since nearly every score loses to the last one kept. */
  private List<Integer> best(float[] scores) {
    List<Integer> best = new ArrayList<>();
    for (int i = 0; i < scores.length; i++) {
      int at = best.size();
      while (at > 0
          && !Float.isNaN(scores[i])
          && (scores[i] > scores[best.get(at - 1)] || Float.isNaN(scores[best.get(at - 1)]))) {
        at--;
      }
      if (at < ranking.k) {
        best.add(at, i);
        best.subList(Math.min(best.size(), ranking.k), best.size()).clear();
      }
    }
    return best;
  }

  private DoubleUnaryOperator activation(float[] scores) {
    if (ranking.activation != TopKOptions.Activation.SOFTMAX) {
      return ranking.activation == TopKOptions.Activation.SIGMOID
          ? score -> 1 / (1 + Math.exp(-score))
          : score -> score;
    }
    double[] numbers =
        IntStream.range(0, scores.length)
            .mapToDouble(i -> scores[i])
            .filter(score -> !Double.isNaN(score))
            .toArray();
    double highest = Arrays.stream(numbers).max().orElse(0);
    double total = Arrays.stream(numbers).map(score -> Math.exp(score - highest)).sum();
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
