package io.convoy.tensor;

import static io.convoy.tensor.Checks.require;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** An immutable, row-major array on the host, such as a layer's weights. */
@SuppressWarnings("ByteBufferBackingArray") // The buffers come from allocate(), below.
public final class Tensor implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ElementType type;
  private final Shape shape;
  private final byte[] data;

  private Tensor(ElementType type, Shape shape, byte[] data) {
    this.type = type;
    this.shape = shape;
    this.data = data;
  }

  public static Tensor of(Shape shape, float... values) {
    ByteBuffer data = allocate(ElementType.FLOAT32, shape, values.length);
    data.asFloatBuffer().put(values);
    return new Tensor(ElementType.FLOAT32, shape, data.array());
  }

  public static Tensor of(List<Float> values) {
    return generate(Shape.of(values.size()), values::get);
  }

  public static Tensor ofInts(Shape shape, int... values) {
    ByteBuffer data = allocate(ElementType.INT32, shape, values.length);
    data.asIntBuffer().put(values);
    return new Tensor(ElementType.INT32, shape, data.array());
  }

  /** Copies the remaining bytes of {@code source}, which are little-endian. */
  public static Tensor ofBytes(ElementType type, Shape shape, ByteBuffer source) {
    ByteBuffer data = allocate(type, shape, source.remaining() / type.bytes());
    return new Tensor(type, shape, data.put(source.duplicate()).array());
  }

  public ElementType type() {
    return type;
  }

  public Shape shape() {
    return shape;
  }

  public int size() {
    return data.length / type.bytes();
  }

  /** A view of the elements, which must not be written to. */
  public ByteBuffer bytes() {
    return ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN);
  }

  public double get(int index) {
    return switch (type) {
      case FLOAT32 -> bytes().getFloat(4 * index);
      case INT32 -> bytes().getInt(4 * index);
      case UINT8 -> Byte.toUnsignedInt(data[index]);
      case INT8 -> data[index];
    };
  }

  /** The value for a channel, where this holds one value for all channels or one for each. */
  public double forChannel(int channel) {
    return get(size() == 1 ? 0 : channel);
  }

  public DoubleStream values() {
    return IntStream.range(0, size()).mapToDouble(this::get);
  }

  /** Shares the elements. */
  public Tensor reshaped(Shape other) {
    require(
        other.size() == size(),
        "Invalid tensor: %s values do not fill the shape %s",
        size(),
        other);
    return new Tensor(type, other, data);
  }

  public Tensor toFloat32() {
    return type == ElementType.FLOAT32 ? this : generate(shape, this::get);
  }

  /** A float tensor whose element at each flat index is given by {@code element}. */
  public static Tensor generate(Shape shape, IntToDoubleFunction element) {
    float[] values = new float[Math.toIntExact(shape.size())];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) element.applyAsDouble(i);
    }
    return of(shape, values);
  }

  @Override
  public String toString() {
    return type + " " + shape;
  }

  private static ByteBuffer allocate(ElementType type, Shape shape, int count) {
    require(
        shape.extents().stream().allMatch(extent -> extent >= 0) && shape.size() == count,
        "Invalid tensor: %s values do not fill the shape %s",
        count,
        shape);
    return ByteBuffer.allocate(Math.multiplyExact(count, type.bytes()))
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
