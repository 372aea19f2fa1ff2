package io.convoy.spark.rows;

import io.convoy.engine.Batch;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** A struct with a field for each of a model's outputs. */
public record SeveralOutputs(List<String> names, List<Single> forms) implements Output {
  @Override
  public DataType dataType() {
    return DataTypes.createStructType(
        IntStream.range(0, names.size())
            .mapToObj(
                i -> DataTypes.createStructField(names.get(i), forms.get(i).dataType(), false))
            .toList());
  }

  @Override
  public boolean staysOnDevice() {
    return false;
  }

  @Override
  public Object toValue(List<Batch.Result> results, String origin, IntFunction<byte[]> memory) {
    return new GenericInternalRow(
        IntStream.range(0, forms.size())
            .mapToObj(i -> forms.get(i).toValue(List.of(results.get(i)), origin, byte[]::new))
            .toArray());
  }
}
