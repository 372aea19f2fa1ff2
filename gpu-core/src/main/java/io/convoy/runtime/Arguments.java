package io.convoy.runtime;

import java.util.ArrayList;
import java.util.List;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_kernel;
import org.jspecify.annotations.Nullable;
import static org.jocl.CL.clSetKernelArg;

/** A kernel's arguments, in order. */
public final class Arguments {
  private record Value(long size, @Nullable Pointer pointer) {}

  private final List<Value> values = new ArrayList<>();

  /** Adds a pointer, which may be null. */
  public Arguments buffer(@Nullable DeviceBuffer buffer) {
    return add(Sizeof.cl_mem, buffer == null ? null : Pointer.to(buffer.handle));
  }

  /** Adds what the kernels' {@code REGION} macro declares. */
  public Arguments region(Region region) {
    return buffer(region.buffer()).add(Sizeof.cl_ulong, Pointer.to(new long[] {region.offset()}));
  }

  public Arguments ints(int... numbers) {
    for (int number : numbers) {
      add(Sizeof.cl_int, Pointer.to(new int[] {number}));
    }
    return this;
  }

  public Arguments floats(float... numbers) {
    for (float number : numbers) {
      add(Sizeof.cl_float, Pointer.to(new float[] {number}));
    }
    return this;
  }

  public Arguments then(Arguments more) {
    values.addAll(more.values);
    return this;
  }

  void bindTo(cl_kernel kernel, String action) {
    for (int i = 0; i < values.size(); i++) {
      Status.check(clSetKernelArg(kernel, i, values.get(i).size(), values.get(i).pointer()), action);
    }
  }

  private Arguments add(long size, @Nullable Pointer pointer) {
    values.add(new Value(size, pointer));
    return this;
  }
}
