package io.convoy.spark.ml;

import static io.convoy.tensor.Checks.require;

import io.convoy.spark.rows.Single;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.collection.Seq;

/** From a result to an ML vector. Spark's {@code array_to_vector} fails on null. */
final class Flattening implements UDF1<@Nullable Seq<Float>, @Nullable Vector> {
  private static final long serialVersionUID = 1L;

  private Flattening() {}

  static Column toVector(Column result, DataType type) {
    boolean tensor = type.sameType(Single.TENSOR.dataType());
    require(
        tensor || type instanceof ArrayType,
        "Cannot make a vector of %s: it needs one result of floats. Choose one with the option output, or dequantize",
        type.simpleString());
    return functions
        .udf(new Flattening(), SQLDataTypes.VectorType())
        .withName("to_vector")
        .apply(tensor ? result.getField("data") : result);
  }

  @Override
  public @Nullable Vector call(@Nullable Seq<Float> floats) {
    if (floats == null) {
      return null;
    }
    double[] values = new double[floats.size()];
    Iterator<Float> each = floats.iterator();
    for (int i = 0; i < values.length; i++) {
      values[i] = each.next();
    }
    return new DenseVector(values);
  }
}
