package io.convoy.engine;

import static io.convoy.kernels.Ints.roundUp;

import io.convoy.runtime.Context;
import io.convoy.runtime.Lease;
import io.convoy.runtime.PinnedBuffer;
import java.nio.ByteBuffer;

/** Pinned memory that rows are appended to. It grows as needed. */
final class Staging implements AutoCloseable {
  private static final int ROW_ALIGNMENT = 8;

  private final Context context;
  private Lease<PinnedBuffer> lease;
  private int used;

  Staging(Context context) {
    this.context = context;
    lease = context.borrowPinned(0);
  }

  int used() {
    return used;
  }

  /** Adds room at the end. Views handed out earlier must no longer be used. */
  ByteBuffer append(int bytes) {
    int start = used;
    int end = roundUp(Math.addExact(start, bytes), ROW_ALIGNMENT);
    if (end > lease.buffer().bytes()) {
      try (Lease<PinnedBuffer> old = lease) {
        lease = context.borrowPinned(Math.max(end, Math.min(PinnedBuffer.MAX_BYTES, 2L * start)));
        slice(0, start).put(old.buffer().slice(0, start));
      }
    }
    used = end;
    return slice(start, bytes);
  }

  ByteBuffer slice(int offset, int bytes) {
    return lease.buffer().slice(offset, bytes);
  }

  void truncate(int bytes) {
    used = bytes;
  }

  @Override
  public void close() {
    lease.close();
  }
}
