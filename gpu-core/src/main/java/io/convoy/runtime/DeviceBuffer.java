package io.convoy.runtime;

import static org.jocl.CL.clReleaseMemObject;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jocl.cl_mem;

/** Device memory. */
public final class DeviceBuffer implements Allocation {
  final cl_mem handle;
  private final long bytes;
  private final AtomicLong tally;
  private final AtomicBoolean closed = new AtomicBoolean();

  DeviceBuffer(cl_mem handle, long bytes, AtomicLong tally) {
    this.handle = handle;
    this.bytes = bytes;
    this.tally = tally;
    tally.addAndGet(bytes);
  }

  @Override
  public long bytes() {
    return bytes;
  }

  public Region start() {
    return new Region(this, 0);
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      tally.addAndGet(-bytes);
      Closing.all(List.of(() -> Status.check(clReleaseMemObject(handle), "free a buffer")));
    }
  }
}
