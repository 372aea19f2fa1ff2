package io.convoy.tensor;

import static io.convoy.tensor.Checks.require;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Java serialisation with the elements of all tensors kept apart: they are copied once on the way
 * in, and not at all on the way out. For broadcasts between copies of one jar, not for storage.
 */
public final class TensorArchive {
  private static final int MOST_BYTES = Integer.MAX_VALUE - 8;

  /** Where a tensor's elements lie, counted from the end of the serialised objects. */
  private record Place(ElementType type, Shape shape, int offset, int length)
      implements Serializable {}

  private TensorArchive() {}

  /** The length of the objects' stream, that stream, then the elements. */
  public static byte[] write(Serializable root) {
    ByteArrayOutputStream objects = new ByteArrayOutputStream();
    List<Tensor> tensors = new ArrayList<>();
    try (ObjectOutputStream out = new Writer(objects, tensors)) {
      out.writeObject(root);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    long size = 4L + objects.size() + tensors.stream().mapToLong(t -> t.bytes().limit()).sum();
    require(
        size <= MOST_BYTES,
        "Cannot send the model to the executors: it takes %s bytes, and the limit is 2 GB",
        size);
    byte[] archive = new byte[(int) size];
    ByteBuffer to = ByteBuffer.wrap(archive).putInt(objects.size()).put(objects.toByteArray());
    tensors.forEach(tensor -> to.put(tensor.bytes()));
    return archive;
  }

  /** The result shares the archive's bytes. */
  public static Object read(byte[] archive) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in = new Reader(archive, ByteBuffer.wrap(archive).getInt())) {
      return in.readObject();
    }
  }

  private static final class Writer extends ObjectOutputStream {
    private final List<Tensor> tensors;
    private int offset;

    Writer(ByteArrayOutputStream objects, List<Tensor> tensors) throws IOException {
      super(objects);
      this.tensors = tensors;
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object object) {
      if (!(object instanceof Tensor tensor)) {
        return object;
      }
      Place place = new Place(tensor.type(), tensor.shape(), offset, tensor.bytes().limit());
      tensors.add(tensor);
      offset += place.length;
      return place;
    }
  }

  private static final class Reader extends ObjectInputStream {
    private final byte[] archive;
    private final int elements;

    Reader(byte[] archive, int length) throws IOException {
      super(new ByteArrayInputStream(archive, 4, length));
      this.archive = archive;
      elements = 4 + length;
      enableResolveObject(true);
    }

    @Override
    protected Object resolveObject(Object object) {
      return object instanceof Place place
          ? Tensor.over(
              place.type,
              place.shape,
              ByteBuffer.wrap(archive, elements + place.offset, place.length))
          : object;
    }
  }
}
