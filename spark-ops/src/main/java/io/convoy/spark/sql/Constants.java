package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import io.convoy.onnx.OnnxModel;
import io.convoy.options.Options;
import io.convoy.spark.executor.HadoopFiles;
import io.convoy.spark.rows.NestedArrays;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Tensor;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Reads the constant arguments of a call, on the driver. */
record Constants(SparkSession session) {
  private static final DataType STRING_MAP =
      DataTypes.createMapType(DataTypes.StringType, DataTypes.StringType);

  /** How the Java API passes weights: one of the two fields is null. */
  static final StructType PACKED_WEIGHTS =
      new StructType().add("npy", DataTypes.BinaryType).add("path", DataTypes.StringType);

  static Constants ofActiveSession() {
    return new Constants(SparkSession.active());
  }

  static Expression cast(Expression expression, DataType type) {
    return expression.dataType().equals(type)
        ? expression
        : new Cast(expression, type, Option.apply("UTC"));
  }

  static Object value(Expression expression, String what) {
    require(expression.foldable(), "Invalid %s: it must be a constant, not a column", what);
    Object value = expression.eval(null);
    require(value != null, "Invalid %s: it is null", what);
    return requireNonNull(value);
  }

  byte[] file(String path) {
    CallCache.dependOn(() -> files().version(path));
    return files().read(path);
  }

  private byte[] fileBeside(String model, String name) {
    CallCache.dependOn(() -> files().versionBeside(model, name));
    return files().readBeside(model, name);
  }

  /** From its path or its bytes. */
  OnnxModel onnx(Expression expression) {
    Object value = value(expression, "model");
    if (value instanceof byte[] bytes) {
      return OnnxModel.read(
          bytes,
          name -> {
            throw new IllegalArgumentException(
                "Invalid model: its weights are in the file '"
                    + name
                    + "', so give its path rather than its bytes");
          });
    }
    require(
        expression.dataType() instanceof StringType,
        "Invalid model of type %s: expected the path or the bytes of an ONNX file",
        expression.dataType().simpleString());
    return OnnxModel.read(file(value.toString()), name -> fileBeside(value.toString(), name));
  }

  Options options(@Nullable Expression map) {
    return new Options(map == null ? Map.of() : stringMap(map), this::file);
  }

  private HadoopFiles files() {
    return new HadoopFiles(session.sessionState().newHadoopConf());
  }

  Map<String, String> stringMap(Expression expression) {
    require(
        expression.dataType() instanceof MapType,
        "Invalid options of type %s: expected a map of strings, such as map('stride', '2')",
        expression.dataType().simpleString());
    return stringMap((MapData) value(cast(expression, STRING_MAP), "options"));
  }

  static Map<String, String> stringMap(MapData map) {
    Map<String, String> strings = new HashMap<>();
    for (int i = 0; i < map.numElements(); i++) {
      String name = map.keyArray().getUTF8String(i).toString();
      require(!map.valueArray().isNullAt(i), "Invalid option '%s': it is null", name);
      strings.put(name, map.valueArray().getUTF8String(i).toString());
    }
    return strings;
  }

  Tensor weights(Expression expression) {
    DataType type = expression.dataType();
    Optional<NestedArrays> arrays = NestedArrays.of(type);
    if (arrays.isPresent()) {
      return arrays
          .get()
          .toTensor((ArrayData) value(cast(expression, arrays.get().castFrom(type)), "weights"));
    }
    Object value = value(expression, "weights");
    if (type.sameType(PACKED_WEIGHTS)) {
      return weights((InternalRow) value);
    }
    require(
        type instanceof BinaryType || type instanceof StringType,
        "Invalid weights of type %s: expected nested arrays of numbers, or the path or the bytes of a .npy file",
        type.simpleString());
    return Npy.read(value instanceof byte[] bytes ? bytes : file(value.toString()));
  }

  Tensor weights(InternalRow packed) {
    require(!packed.isNullAt(0) || !packed.isNullAt(1), "Invalid weights: it is null");
    return Npy.read(packed.isNullAt(0) ? file(packed.getString(1)) : packed.getBinary(0));
  }
}
