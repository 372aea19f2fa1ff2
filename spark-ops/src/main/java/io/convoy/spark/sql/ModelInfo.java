package io.convoy.spark.sql;

import io.convoy.graph.Precision;
import io.convoy.onnx.Network;
import io.convoy.onnx.OnnxModel;
import io.convoy.tensor.Shape;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A model's description, as a constant. Shapes are for a batch of 1, with -1 for what varies. */
final class ModelInfo {
  private static final String TENSORS = "array<struct<name: string, shape: array<int>>>";
  private static final DataType TYPE =
      StructType.fromDDL(
          "opset int, inputs " + TENSORS + ", outputs " + TENSORS + ", tensors " + TENSORS);

  private ModelInfo() {}

  static Expression of(OnnxModel model) {
    Map<String, Shape> shapes =
        new Network(model.cutAt(model.outputNames()), Precision.FP32).shapes();
    Function<List<String>, Object> describe =
        names ->
            new GenericArrayData(
                names.stream()
                    .map(name ->
                        new GenericInternalRow(
                            new Object[] {UTF8String.fromString(name), extents(shapes.get(name))}))
                    .toArray());
    List<String> inputs = model.inputs().stream().map(OnnxModel.Port::name).toList();
    return new Literal(
        new GenericInternalRow(
            new Object[] {
              model.opset(),
              describe.apply(inputs),
              describe.apply(model.outputNames()),
              describe.apply(model.tensorNames())
            }),
        TYPE);
  }

  private static @Nullable ArrayData extents(@Nullable Shape shape) {
    return shape == null ? null : new GenericArrayData(shape.extents().toArray());
  }
}
