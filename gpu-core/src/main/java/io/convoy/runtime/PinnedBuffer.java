package io.convoy.runtime;

import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;
import static org.jocl.CL.clEnqueueMapBuffer;
import static org.jocl.CL.clEnqueueUnmapMemObject;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Page-locked host memory, mapped for as long as it lives. */
public final class PinnedBuffer implements Allocation {
  /** The most that a {@link ByteBuffer} can address. */
  public static final int MAX_BYTES = Integer.MAX_VALUE - 1023;

  private final Queue queue;
  private final DeviceBuffer memory;
  private final ByteBuffer mapped;

  PinnedBuffer(Queue queue, DeviceBuffer memory) {
    this.queue = queue;
    this.memory = memory;
    try {
      mapped =
          Status.create(
              "pin " + memory.bytes() + " bytes",
              code ->
                  clEnqueueMapBuffer(
                      queue.handle,
                      memory.handle,
                      true,
                      CL_MAP_READ | CL_MAP_WRITE,
                      0,
                      memory.bytes(),
                      0,
                      null,
                      null,
                      code));
    } catch (DeviceException e) {
      memory.close();
      throw e;
    }
  }

  @Override
  public long bytes() {
    return memory.bytes();
  }

  /** A little-endian view, which must not be used once this buffer is closed or handed back. */
  public ByteBuffer slice(int offset, int length) {
    return mapped.slice(offset, length).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public void close() {
    try (memory) {
      Status.check(
          clEnqueueUnmapMemObject(queue.handle, memory.handle, mapped, 0, null, null),
          "unpin a buffer");
      queue.finish();
    }
  }
}
