package io.convoy.spark;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import io.convoy.spark.ml.ParamText;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.io.Serializable;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** A layer's weights. However large, they reach each executor once. */
public final class Weights implements Serializable {
  private static final long serialVersionUID = 1L;

  private final byte @Nullable [] npy;
  private final @Nullable String path;

  private Weights(byte @Nullable [] npy, @Nullable String path) {
    this.npy = npy;
    this.path = path;
  }

  /** From {@code values[output][input][y][x]}. */
  public static Weights of(float[][][][] values) {
    List<Integer> shape = new ArrayList<>();
    List<Object> level = List.of((Object) values);
    for (int axis = 0; axis < 4; axis++) {
      int[] lengths =
          level.stream().mapToInt(java.lang.reflect.Array::getLength).distinct().toArray();
      require(
          lengths.length == 1,
          "Invalid weights: along axis %s the arrays have lengths %s, not one length",
          axis,
          Arrays.toString(lengths));
      shape.add(lengths[0]);
      level =
          axis == 3
              ? level
              : level.stream().flatMap(array -> Arrays.stream((Object[]) array)).toList();
    }
    FloatBuffer flat = FloatBuffer.allocate(level.size() * shape.get(3));
    level.forEach(row -> flat.put((float[]) row));
    return new Weights(Npy.write(Tensor.of(new Shape(shape), flat.array())), null);
  }

  /** From values in row-major order. */
  public static Weights of(float[] values, int... shape) {
    return new Weights(Npy.write(Tensor.of(Shape.of(shape), values)), null);
  }

  /** From quantised values, all uint8 or all int8, in row-major order. */
  public static Weights of(int[] values, int... shape) {
    return new Weights(Npy.write(Tensor.ofInts(Shape.of(shape), values)), null);
  }

  /** From a {@code .npy} file on any Hadoop file system, read when the query is analysed. */
  public static Weights load(String path) {
    return new Weights(null, path);
  }

  static Weights ofText(String text) {
    return ParamText.content(text).map(npy -> new Weights(npy, null)).orElseGet(() -> load(text));
  }

  /** As an ML stage's parameter. */
  String text() {
    return npy == null ? requireNonNull(path) : ParamText.ofContent(npy);
  }

  Column column() {
    return functions.named_struct(
        functions.lit("npy"),
        functions.lit(npy).cast("binary"),
        functions.lit("path"),
        functions.lit(path).cast("string"));
  }
}
