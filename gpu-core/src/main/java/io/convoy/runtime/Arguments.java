package io.convoy.runtime;

import static org.jocl.CL.clSetKernelArg;

import java.util.ArrayList;
import java.util.List;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_kernel;
import org.jspecify.annotations.Nullable;

/** A kernel's arguments, in order. */
public final class Arguments {
  private sealed interface Value {}

  private record Memory(@Nullable DeviceBuffer buffer) implements Value {}

  private record Offset(long bytes) implements Value {}

  private record Word(int bits) implements Value {}

  private final List<Value> values = new ArrayList<>(32);

  /** Adds a pointer, which may be null. */
  public Arguments buffer(@Nullable DeviceBuffer buffer) {
    values.add(new Memory(buffer));
    return this;
  }

  /** Adds what the kernels' {@code REGION} macro declares. */
  public Arguments region(Region region) {
    buffer(region.buffer()).values.add(new Offset(region.offset()));
    return this;
  }

  public Arguments ints(int... numbers) {
    for (int number : numbers) {
      values.add(new Word(number));
    }
    return this;
  }

  public Arguments floats(float... numbers) {
    for (float number : numbers) {
      values.add(new Word(Float.floatToRawIntBits(number)));
    }
    return this;
  }

  public Arguments then(Arguments more) {
    values.addAll(more.values);
    return this;
  }

  /** A hash of the numbers alone, which tends to tell one layer from another. */
  int signature() {
    int hash = 0;
    for (Value value : values) {
      hash = value instanceof Word word ? 31 * hash + word.bits() : hash;
    }
    return hash;
  }

  /** Sets those arguments that differ from what the kernel was last given. */
  void bindTo(cl_kernel kernel, Arguments bound, String action) {
    for (int i = 0; i < values.size(); i++) {
      if (i >= bound.values.size() || !values.get(i).equals(bound.values.get(i))) {
        Status.check(bind(kernel, i, values.get(i)), action);
      }
    }
  }

  private static int bind(cl_kernel kernel, int index, Value value) {
    if (value instanceof Word word) {
      return clSetKernelArg(kernel, index, Sizeof.cl_int, Pointer.to(new int[] {word.bits()}));
    }
    if (value instanceof Offset offset) {
      return clSetKernelArg(
          kernel, index, Sizeof.cl_ulong, Pointer.to(new long[] {offset.bytes()}));
    }
    DeviceBuffer buffer = ((Memory) value).buffer();
    return clSetKernelArg(
        kernel, index, Sizeof.cl_mem, buffer == null ? null : Pointer.to(buffer.handle));
  }
}
