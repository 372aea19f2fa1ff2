package io.convoy.spark.rows;

import io.convoy.engine.RowPart;
import io.convoy.graph.RowFormat;
import io.convoy.image.ImageDecoder;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.TensorType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** A quantised tensor, each row with its own element type, scale and zero point. */
record QuantizedStruct(Fields fields) implements Input {
  static Optional<QuantizedStruct> of(DataType type) {
    return Fields.find(
            type,
            TensorStruct.SHAPED
                .add("data", DataTypes.BinaryType)
                .add("dtype", DataTypes.StringType)
                .add("scale", DataTypes.FloatType)
                .add("zero_point", DataTypes.IntegerType))
        .map(QuantizedStruct::new);
  }

  @Override
  public DataType castFrom(DataType type) {
    return fields.castFrom(type);
  }

  @Override
  public List<List<RowFormat>> possibleFormats() {
    return Stream.of(ElementType.UINT8, ElementType.INT8)
        .map(element -> Input.tensor(TensorStruct.ANY_IMAGE, new Quantization(element, 1, 0)))
        .toList();
  }

  @Override
  public List<RowPart> read(Object value, ImageDecoder decoder) {
    ElementType element =
        switch (fields.get(value, "dtype").toString()) {
          case "uint8" -> ElementType.UINT8;
          case "int8" -> ElementType.INT8;
          default -> throw new BadInputException("Invalid input: its dtype must be uint8 or int8");
        };
    Quantization quantization =
        new Quantization(
            element, (Float) fields.get(value, "scale"), (Integer) fields.get(value, "zero_point"));
    byte[] data = (byte[]) fields.get(value, "data");
    TensorType type =
        new TensorType(SparkArrays.shape((ArrayData) fields.get(value, "shape")), quantization);
    return SparkArrays.part(type, data.length, to -> to.put(data));
  }
}
