package io.convoy.spark.rows;

import static java.util.Objects.requireNonNull;

import io.convoy.engine.Batch;
import io.convoy.graph.RowFormat;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** The form of one result. */
public enum Single implements Output {
  TENSOR,
  QUANTIZED,
  /** Spark's image struct. */
  IMAGE,
  /** A plain array, for scores and embeddings. */
  VALUES;

  private static final DataType EXTENTS = DataTypes.createArrayType(DataTypes.IntegerType, false);
  private static final DataType FLOATS = DataTypes.createArrayType(DataTypes.FloatType, false);

  public static Single of(RowFormat format) {
    return format instanceof RowFormat.OfTensor tensor ? tensorOf(tensor.type()) : IMAGE;
  }

  public static Single tensorOf(TensorType type) {
    return type.quantization() == null ? TENSOR : QUANTIZED;
  }

  /** A model's result is a plain array where only its first axis can exceed 1. */
  public static Single predictionOf(TensorType type) {
    boolean flat =
        type.quantization() == null
            && type.shape().extents().stream().skip(1).allMatch(extent -> extent == 1);
    return flat ? VALUES : tensorOf(type);
  }

  @Override
  public boolean staysOnDevice() {
    return this != VALUES;
  }

  @Override
  public DataType dataType() {
    StructType shaped = new StructType().add("shape", EXTENTS, false);
    return switch (this) {
      case TENSOR -> shaped.add("data", FLOATS, false);
      case QUANTIZED ->
          shaped
              .add("data", DataTypes.BinaryType, false)
              .add("dtype", DataTypes.StringType, false)
              .add("scale", DataTypes.FloatType, false)
              .add("zero_point", DataTypes.IntegerType, false);
      case IMAGE ->
          new StructType()
              .add("origin", DataTypes.StringType)
              .add("height", DataTypes.IntegerType, false)
              .add("width", DataTypes.IntegerType, false)
              .add("nChannels", DataTypes.IntegerType, false)
              .add("mode", DataTypes.IntegerType, false)
              .add("data", DataTypes.BinaryType, false);
      case VALUES -> FLOATS;
    };
  }

  @Override
  public Object toValue(List<Batch.Result> results, String origin, IntFunction<byte[]> memory) {
    Batch.Result result = results.get(0);
    ByteBuffer data = result.data();
    if (result.format() instanceof RowFormat.OfImage image) {
      int openCvType = 8 * (image.channels() - 1);
      return new GenericInternalRow(
          new Object[] {
            UTF8String.fromString(origin),
            image.height(),
            image.width(),
            image.channels(),
            openCvType,
            copyOf(data)
          });
    }
    ArrayData shape = UnsafeArrayData.fromPrimitiveArray(result.type().shape().toArray());
    if (this == QUANTIZED) {
      Quantization quantization = requireNonNull(result.type().quantization());

      return new GenericInternalRow(
          new Object[] {
            shape,
            copyOf(data),
            UTF8String.fromString(quantization.type().toString()),
            quantization.scale(),
            quantization.zeroPoint()
          });
    }
    ArrayData floats = SparkArrays.floats(data, memory.apply(SparkArrays.sizeOfFloats(data)));
    return this == VALUES ? floats : new GenericInternalRow(new Object[] {shape, floats});
  }

  private static byte[] copyOf(ByteBuffer data) {
    byte[] bytes = new byte[data.remaining()];
    data.get(0, bytes);
    return bytes;
  }
}
