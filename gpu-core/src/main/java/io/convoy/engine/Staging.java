package io.convoy.engine;

import static io.convoy.kernels.Ints.roundUp;

import io.convoy.ops.image.Script;
import io.convoy.runtime.Context;
import io.convoy.runtime.Lease;
import io.convoy.runtime.PinnedBuffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pinned memory that rows are appended to, in segments that never move. */
final class Staging {
  /** Large enough for one copy to reach the bus's full speed. */
  static final int SEGMENT_BYTES = 4 << 20;

  /** Some of the memory, valid until the staging is cleared. */
  record Span(PinnedBuffer buffer, int offset, int length) {
    ByteBuffer view() {
      return buffer.slice(offset, length);
    }

    Span part(long from, long bytes) {
      return new Span(buffer, offset + (int) from, (int) bytes);
    }
  }

  private final Context context;
  private final List<Lease<PinnedBuffer>> leases = new ArrayList<>();
  private @Nullable PinnedBuffer segment;
  private int used;

  Staging(Context context) {
    this.context = context;
  }

  Span append(int bytes) {
    if (bytes > SEGMENT_BYTES / 4) {
      return new Span(borrow(bytes), 0, bytes);
    }
    if (segment == null || used + bytes > segment.bytes()) {
      segment = borrow(SEGMENT_BYTES);
      used = 0;
    }
    Span span = new Span(segment, used, bytes);
    used = roundUp(used + bytes, Script.ALIGNMENT);
    return span;
  }

  /** Hands all of the memory back. */
  void clear() {
    leases.forEach(Lease::close);
    leases.clear();
    segment = null;
  }

  private PinnedBuffer borrow(int bytes) {
    Lease<PinnedBuffer> lease = context.borrowPinned(bytes);
    leases.add(lease);
    return lease.buffer();
  }
}
