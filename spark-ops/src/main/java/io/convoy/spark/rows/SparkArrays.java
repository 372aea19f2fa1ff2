package io.convoy.spark.rows;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.kernels.Ints.roundUp;
import static io.convoy.tensor.Checks.requireInput;

import io.convoy.engine.RowPart;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.unsafe.Platform;

/** Bulk copies out of and into Spark's arrays. */
final class SparkArrays {
  private SparkArrays() {}

  static Shape shape(ArrayData extents) {
    requireNoNulls(extents);
    return Shape.of(extents.toIntArray());
  }

  /** A tensor whose writer has {@code elements} to give. */
  static List<RowPart> part(TensorType type, int elements, Consumer<ByteBuffer> writer) {
    requireInput(
        type.shape().size() == elements,
        "Invalid input: shape %s needs %s values, but there are %s",
        type.shape(),
        type.shape().size(),
        elements);
    return List.of(new RowPart.OfTensor(type, writer));
  }

  static List<RowPart> floatsPart(Shape shape, ArrayData values) {
    return part(new TensorType(shape, null), values.numElements(), to -> copyFloats(values, to));
  }

  static void copyFloats(ArrayData values, ByteBuffer to) {
    requireNoNulls(values);
    int bytes = 4 * values.numElements();
    if (values instanceof UnsafeArrayData unsafe && unsafe.getBaseObject() instanceof byte[] heap) {
      int start = (int) (unsafe.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      to.put(
          heap, start + UnsafeArrayData.calculateHeaderPortionInBytes(values.numElements()), bytes);
    } else {
      to.asFloatBuffer().put(values.toFloatArray());
      to.position(to.position() + bytes);
    }
  }

  /** The bytes that {@link #floats} needs. */
  static int sizeOfFloats(ByteBuffer data) {
    return UnsafeArrayData.calculateHeaderPortionInBytes(data.remaining() / 4)
        + roundUp(data.remaining(), 8);
  }

  /** Builds an array in {@code memory}, which may hold anything. */
  static ArrayData floats(ByteBuffer data, byte[] memory) {
    int count = data.remaining() / 4;
    int header = UnsafeArrayData.calculateHeaderPortionInBytes(count);
    int size = sizeOfFloats(data);
    // Spark compares rows byte by byte, so the padding must be zero too.
    Arrays.fill(memory, 0, header, (byte) 0);
    Arrays.fill(memory, header + data.remaining(), size, (byte) 0);
    Platform.putLong(memory, Platform.BYTE_ARRAY_OFFSET, count);
    data.get(0, memory, header, data.remaining());
    UnsafeArrayData array = new UnsafeArrayData();
    array.pointTo(memory, Platform.BYTE_ARRAY_OFFSET, size);
    return array;
  }

  private static void requireNoNulls(ArrayData values) {
    boolean found = false;
    if (values instanceof UnsafeArrayData unsafe) {
      // The null bits follow the length, 64 to a word.
      for (long word = 1; word <= ceilDiv(values.numElements(), 64); word++) {
        found |= Platform.getLong(unsafe.getBaseObject(), unsafe.getBaseOffset() + 8 * word) != 0;
      }
    } else {
      found = IntStream.range(0, values.numElements()).anyMatch(values::isNullAt);
    }
    requireInput(!found, "Invalid array: it holds a null");
  }
}
