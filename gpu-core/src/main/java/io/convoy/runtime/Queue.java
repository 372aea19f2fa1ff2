package io.convoy.runtime;

import static org.jocl.CL.clEnqueueFillBuffer;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;
import static org.jocl.CL.clFinish;
import static org.jocl.CL.clFlush;
import static org.jocl.CL.clReleaseCommandQueue;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;

/**
 * Work that runs in order. On a GPU, separate queues overlap. One thread uses a queue at a time.
 */
public final class Queue implements AutoCloseable {
  final cl_command_queue handle;
  private final Context context;

  Queue(Context context, cl_command_queue handle) {
    this.context = context;
    this.handle = handle;
  }

  public Context context() {
    return context;
  }

  public void launch(Kernel kernel, Grid grid, Arguments arguments) {
    kernel.enqueue(handle, grid, arguments);
  }

  /** Copies the remaining bytes of {@code from}, and returns once they may be reused. */
  public void write(ByteBuffer from, Region to) {
    Status.check(
        clEnqueueWriteBuffer(
            handle,
            to.buffer().handle,
            true,
            to.offset(),
            from.remaining(),
            Pointer.toBuffer(from),
            0,
            null,
            null),
        "copy to the device");
  }

  /** Waits for earlier work, then fills the remaining bytes of {@code to}. */
  public void read(Region from, ByteBuffer to) {
    Status.check(
        clEnqueueReadBuffer(
            handle,
            from.buffer().handle,
            true,
            from.offset(),
            to.remaining(),
            Pointer.toBuffer(to),
            0,
            null,
            null),
        "copy from the device");
  }

  /** Copies bytes into a new buffer, which the caller closes. */
  public DeviceBuffer upload(ByteBuffer from) {
    return produce(from.remaining(), buffer -> write(from, buffer.start()));
  }

  /** Launches a kernel whose last argument is a new buffer, which the caller closes. */
  public DeviceBuffer produce(long bytes, Kernel kernel, Grid grid, Arguments arguments) {
    return produce(bytes, buffer -> launch(kernel, grid, arguments.buffer(buffer)));
  }

  public void fill(DeviceBuffer buffer, byte value) {
    Status.check(
        clEnqueueFillBuffer(
            handle,
            buffer.handle,
            Pointer.to(new byte[] {value}),
            1,
            0,
            buffer.bytes(),
            0,
            null,
            null),
        "fill a buffer");
  }

  /** Has the device start on what is queued, without waiting for it. */
  public void flush() {
    Status.check(clFlush(handle), "submit work");
  }

  public void finish() {
    Status.check(clFinish(handle), "finish work");
  }

  @Override
  public void close() {
    int finished = clFinish(handle);
    Status.check(clReleaseCommandQueue(handle), "close a queue");
    Status.check(finished, "finish work");
  }

  /** A new buffer, which the caller closes unless {@code filler} fails. */
  public DeviceBuffer produce(long bytes, Consumer<DeviceBuffer> filler) {
    DeviceBuffer buffer = context.allocate(bytes);
    try {
      filler.accept(buffer);
      return buffer;
    } catch (DeviceException e) {
      buffer.close();
      throw e;
    }
  }
}
