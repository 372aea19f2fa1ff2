package io.convoy.tensor;

import static io.convoy.tensor.Checks.require;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** An immutable, row-major array on the host, such as a layer's weights. */
public final class Tensor implements Serializable {
  private static final long serialVersionUID = 1L;

  /** As many floats as one Java array holds, rounded down. */
  public static final int MOST_ELEMENTS = 500_000_000;

  private final ElementType type;
  private final Shape shape;
  private transient ByteBuffer data;

  private Tensor(ElementType type, Shape shape, ByteBuffer data) {
    this.type = type;
    this.shape = shape;
    this.data = data.order(ByteOrder.LITTLE_ENDIAN);
  }

  public static Tensor of(Shape shape, float... values) {
    ByteBuffer data = allocate(ElementType.FLOAT32, shape, values.length);
    data.asFloatBuffer().put(values);
    return new Tensor(ElementType.FLOAT32, shape, data);
  }

  public static Tensor of(List<Float> values) {
    return generate(Shape.of(values.size()), values::get);
  }

  public static Tensor ofInts(Shape shape, int... values) {
    ByteBuffer data = allocate(ElementType.INT32, shape, values.length);
    data.asIntBuffer().put(values);
    return new Tensor(ElementType.INT32, shape, data);
  }

  /** Copies the remaining bytes of {@code source}, which are little-endian. */
  public static Tensor ofBytes(ElementType type, Shape shape, ByteBuffer source) {
    ByteBuffer data = allocate(type, shape, source.remaining() / type.bytes());
    return new Tensor(type, shape, data.put(source.duplicate()).flip());
  }

  /** Like {@link #ofBytes}, but shares the bytes, which must never change. */
  public static Tensor over(ElementType type, Shape shape, ByteBuffer source) {
    requireFilled(shape, source.remaining() / type.bytes());
    return new Tensor(type, shape, source.slice());
  }

  public ElementType type() {
    return type;
  }

  public Shape shape() {
    return shape;
  }

  public int size() {
    return data.limit() / type.bytes();
  }

  /** A view of the elements, which must not be written to. */
  public ByteBuffer bytes() {
    return data.duplicate().order(ByteOrder.LITTLE_ENDIAN);
  }

  public double get(int index) {
    return switch (type) {
      case FLOAT32 -> data.getFloat(4 * index);
      case INT32 -> data.getInt(4 * index);
      case UINT8 -> Byte.toUnsignedInt(data.get(index));
      case INT8 -> data.get(index);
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
    int size = Math.toIntExact(shape.size());
    ByteBuffer data = allocate(ElementType.FLOAT32, shape, size);
    for (int i = 0; i < size; i++) {
      data.putFloat(4 * i, (float) element.applyAsDouble(i));
    }
    return new Tensor(ElementType.FLOAT32, shape, data);
  }

  @Override
  public String toString() {
    return type + " " + shape;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    byte[] elements = new byte[data.limit()];
    data.get(0, elements);
    out.defaultWriteObject();
    out.writeUnshared(elements);
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    data = ByteBuffer.wrap((byte[]) in.readUnshared()).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static void requireFilled(Shape shape, int count) {
    require(
        shape.extents().stream().allMatch(extent -> extent >= 0) && shape.size() == count,
        "Invalid tensor: %s values do not fill the shape %s",
        count,
        shape);
  }

  private static ByteBuffer allocate(ElementType type, Shape shape, int count) {
    requireFilled(shape, count);
    return ByteBuffer.allocate(Math.multiplyExact(count, type.bytes()))
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
