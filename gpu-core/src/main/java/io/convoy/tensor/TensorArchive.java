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
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;

/**
 * Java serialisation with the elements of all tensors kept apart. An array that they nearly fill,
 * as they do a model's file, is not copied at all. For broadcasts between copies of one jar, not
 * for storage.
 */
public final class TensorArchive {
  private static final int MOST_BYTES = Integer.MAX_VALUE - 8;
  private static final int LEAST_SHARED_BYTES = 1 << 20;

  // The parts of an archive. Shared arrays follow them.
  private static final int OBJECTS = 0;
  private static final int PLACES = 1;
  private static final int COPIES = 2;

  /** A part's number, an offset and a length. */
  private static final int PLACE_BYTES = 12;

  private record Stub(ElementType type, Shape shape, int number) implements Serializable {}

  /** A tensor's elements. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Span(byte[] array, int offset, int length) {
    static Span of(Tensor tensor) {
      ByteBuffer bytes = tensor.bytes();
      return bytes.hasArray()
          ? new Span(bytes.array(), bytes.arrayOffset(), bytes.limit())
          : of(Tensor.ofBytes(tensor.type(), tensor.shape(), bytes));
    }
  }

  private TensorArchive() {}

  /** The result may share the tensors' bytes. */
  public static byte[][] write(Serializable root) {
    ByteArrayOutputStream objects = new ByteArrayOutputStream();
    List<Span> elements = new ArrayList<>();
    try (ObjectOutputStream out = new Writer(objects, elements)) {
      out.writeObject(root);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<byte[]> shared = worthSharing(elements);
    long copied =
        elements.stream().filter(one -> !shared.contains(one.array)).mapToLong(Span::length).sum();
    long size = objects.size() + copied + shared.stream().mapToLong(array -> array.length).sum();
    require(
        size <= MOST_BYTES,
        "Cannot send the model to the executors: it takes %s bytes, and the limit is 2 GB",
        size);

    ByteBuffer places = ByteBuffer.allocate(PLACE_BYTES * elements.size() + 4 * shared.size());
    ByteBuffer copies = ByteBuffer.allocate((int) copied);
    for (Span one : elements) {
      int index = shared.indexOf(one.array);
      places.putInt(COPIES + 1 + index);
      places.putInt(index < 0 ? copies.position() : one.offset).putInt(one.length);
      if (index < 0) {
        copies.put(one.array, one.offset, one.length);
      }
    }
    // So that the parts' bytes, one after another, identify the archive.
    shared.forEach(array -> places.putInt(array.length));
    return Stream.concat(
            Stream.of(objects.toByteArray(), places.array(), copies.array()), shared.stream())
        .toArray(byte[][]::new);
  }

  /** The result shares the archive's bytes. */
  public static Object read(byte[][] archive) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in = new Reader(archive)) {
      return in.readObject();
    }
  }

  /** In the order of first use, so that equal models give equal archives. */
  private static List<byte[]> worthSharing(List<Span> elements) {
    IdentityHashMap<byte[], Long> used = new IdentityHashMap<>();
    elements.forEach(one -> used.merge(one.array, (long) one.length, Long::sum));
    return elements.stream()
        .map(Span::array)
        .distinct()
        .filter(array -> array.length >= LEAST_SHARED_BYTES)
        .filter(array -> 8 * used.getOrDefault(array, 0L) >= 7L * array.length)
        .toList();
  }

  private static final class Writer extends ObjectOutputStream {
    private final List<Span> elements;

    Writer(ByteArrayOutputStream objects, List<Span> elements) throws IOException {
      super(objects);
      this.elements = elements;
      enableReplaceObject(true);
    }

    @Override
    protected Object replaceObject(Object object) {
      if (!(object instanceof Tensor tensor)) {
        return object;
      }
      elements.add(Span.of(tensor));
      return new Stub(tensor.type(), tensor.shape(), elements.size() - 1);
    }
  }

  private static final class Reader extends ObjectInputStream {
    private final byte[][] archive;

    Reader(byte[][] archive) throws IOException {
      super(new ByteArrayInputStream(archive[OBJECTS]));
      this.archive = archive;
      enableResolveObject(true);
    }

    @Override
    protected Object resolveObject(Object object) {
      if (!(object instanceof Stub stub)) {
        return object;
      }
      ByteBuffer place = ByteBuffer.wrap(archive[PLACES], PLACE_BYTES * stub.number, PLACE_BYTES);
      return Tensor.over(
          stub.type,
          stub.shape,
          ByteBuffer.wrap(archive[place.getInt()], place.getInt(), place.getInt()));
    }
  }
}
