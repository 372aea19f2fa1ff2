package io.convoy.spark.rows;

import static io.convoy.tensor.Checks.require;

import io.convoy.engine.RowPart;
import io.convoy.graph.RowFormat;
import io.convoy.image.ImageDecoder;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;

/** A flat array or an ML vector, with a shape that the query gives. */
record FlatValues(Shape shape, boolean vector) implements Input {
  private static final String VECTOR_TYPE = "vector";

  // The fields of a vector's stored form.
  private static final int SIZE = 1;
  private static final int INDICES = 2;
  private static final int VALUES = 3;

  static Optional<FlatValues> of(DataType type, @Nullable Shape shape) {
    boolean vector = type instanceof UserDefinedType && type.typeName().equals(VECTOR_TYPE);
    require(shape != null || !vector, "Missing option shape: an ML vector has none of its own");
    boolean flat = vector || NestedArrays.of(type).filter(arrays -> arrays.rank() == 1).isPresent();
    return flat && shape != null ? Optional.of(new FlatValues(shape, vector)) : Optional.empty();
  }

  @Override
  public DataType castFrom(DataType type) {
    return vector ? type : new NestedArrays(1).castFrom(type);
  }

  @Override
  public List<List<RowFormat>> possibleFormats() {
    return List.of(Input.tensor(shape, null));
  }

  @Override
  public List<RowPart> read(Object value, ImageDecoder decoder) {
    if (!vector) {
      return SparkArrays.floatsPart(shape, (ArrayData) value);
    }
    InternalRow row = (InternalRow) value;
    ArrayData values = row.getArray(VALUES);
    ArrayData indices = row.isNullAt(INDICES) ? null : row.getArray(INDICES);
    return SparkArrays.part(
        new TensorType(shape, null),
        indices == null ? values.numElements() : row.getInt(SIZE),
        to -> {
          if (indices != null) {
            to.put(new byte[to.remaining()]);
          }
          for (int i = 0; i < values.numElements(); i++) {
            to.putFloat(4 * (indices == null ? i : indices.getInt(i)), (float) values.getDouble(i));
          }
        });
  }
}
