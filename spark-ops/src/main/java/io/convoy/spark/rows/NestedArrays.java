package io.convoy.spark.rows;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.engine.RowPart;
import io.convoy.graph.RowFormat;
import io.convoy.image.ImageDecoder;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;

/** Arrays of arrays of numbers, whose lengths are the shape. */
public record NestedArrays(int rank) implements Input {
  public static Optional<NestedArrays> of(DataType type) {
    int rank = 0;
    for (; type instanceof ArrayType array; rank++) {
      type = array.elementType();
    }
    return rank > 0 && type instanceof NumericType
        ? Optional.of(new NestedArrays(rank))
        : Optional.empty();
  }

  @Override
  public DataType castFrom(DataType type) {
    if (type instanceof ArrayType array) {
      return new ArrayType(castFrom(array.elementType()), array.containsNull());
    }
    return DataTypes.FloatType;
  }

  @Override
  public List<List<RowFormat>> possibleFormats() {
    return List.of(Input.tensor(new Shape(Collections.nCopies(rank, Shape.UNKNOWN)), null));
  }

  @Override
  public List<RowPart> read(Object value, ImageDecoder decoder) {
    Shape shape = shapeOf((ArrayData) value);
    return List.of(
        new RowPart.OfTensor(
            new TensorType(shape, null),
            to -> visit((ArrayData) value, shape, 0, row -> SparkArrays.copyFloats(row, to))));
  }

  /** A constant that was cast by {@link #castFrom}, as a tensor on the heap. */
  public Tensor toTensor(ArrayData value) {
    Shape shape = shapeOf(value);
    ByteBuffer bytes =
        ByteBuffer.allocate(Math.toIntExact(4 * shape.size())).order(ByteOrder.LITTLE_ENDIAN);
    visit(value, shape, 0, row -> SparkArrays.copyFloats(row, bytes));
    return Tensor.ofBytes(ElementType.FLOAT32, shape, bytes.flip());
  }

  /** Checked throughout, so that a ragged row cannot claim more memory than it fills. */
  private Shape shapeOf(ArrayData value) {
    int[] extents = new int[rank];
    ArrayData level = value;
    for (int axis = 0; axis < rank; axis++) {
      extents[axis] = level.numElements();
      requireInput(extents[axis] > 0, "Invalid nested arrays: one at depth %s is empty", axis + 1);
      level = axis < rank - 1 ? child(level, 0) : level;
    }
    Shape shape = Shape.of(extents);
    visit(value, shape, 0, row -> {});
    return shape;
  }

  private void visit(ArrayData array, Shape shape, int axis, Consumer<ArrayData> innermost) {
    requireInput(
        array.numElements() == shape.extent(axis),
        "Invalid nested arrays: at depth %s their lengths differ, %s and %s",
        axis + 1,
        shape.extent(axis),
        array.numElements());
    if (axis == rank - 1) {
      innermost.accept(array);
      return;
    }
    for (int i = 0; i < array.numElements(); i++) {
      visit(child(array, i), shape, axis + 1, innermost);
    }
  }

  private static ArrayData child(ArrayData array, int index) {
    requireInput(!array.isNullAt(index), "Invalid nested arrays: one of them is null");
    return array.getArray(index);
  }
}
