package io.convoy.spark.rows;

import io.convoy.engine.RowPart;
import io.convoy.graph.RowFormat;
import io.convoy.image.ImageDecoder;
import io.convoy.tensor.Shape;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A tensor: a shape, and floats in row-major order. */
record TensorStruct(Fields fields) implements Input {
  static final Shape ANY_IMAGE = Shape.of(Shape.UNKNOWN, Shape.UNKNOWN, Shape.UNKNOWN);
  // Built field by field, because Spark's parser takes some tenths of a second to warm up.
  static final StructType SHAPED =
      new StructType().add("shape", DataTypes.createArrayType(DataTypes.IntegerType));

  static Optional<TensorStruct> of(DataType type) {
    return Fields.find(type, SHAPED.add("data", DataTypes.createArrayType(DataTypes.FloatType)))
        .map(TensorStruct::new);
  }

  @Override
  public DataType castFrom(DataType type) {
    return fields.castFrom(type);
  }

  @Override
  public List<List<RowFormat>> possibleFormats() {
    return List.of(Input.tensor(ANY_IMAGE, null));
  }

  @Override
  public List<RowPart> read(Object value, ImageDecoder decoder) {
    return SparkArrays.floatsPart(
        SparkArrays.shape((ArrayData) fields.get(value, "shape")),
        (ArrayData) fields.get(value, "data"));
  }
}
