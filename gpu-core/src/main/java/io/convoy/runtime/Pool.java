package io.convoy.runtime;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * Keeps returned buffers for reuse. Before it allocates, or when asked to, it frees the oldest
 * while lent and idle ones exceed a limit.
 */
final class Pool<T extends Allocation> implements AutoCloseable {
  private static final long SMALLEST = 64 << 10;

  private final LongFunction<T> allocator;
  private final long largest;
  private final Deque<T> idle = new ArrayDeque<>();
  private long limit;
  private long heldBytes;

  Pool(LongFunction<T> allocator, long limit, long largest) {
    this.allocator = allocator;
    this.limit = limit;
    this.largest = largest;
  }

  Lease<T> borrow(long bytes) {
    // Four sizes to each doubling let similar requests share buffers and waste at most a quarter.
    long step = Math.max(SMALLEST, Long.highestOneBit(bytes) / 4);
    long size = Math.max(bytes, Math.min(largest, (Math.max(bytes, 1) + step - 1) / step * step));
    return new Lease<>(this, reuse(bytes, 2 * size).orElseGet(() -> allocate(size)));
  }

  /** It stays even beyond the limit: after one huge row comes another, and new pages are slow. */
  synchronized void takeBack(T buffer) {
    idle.addFirst(buffer);
    if (limit == 0) { // Closed.
      trim();
    }
  }

  synchronized void trim() {
    trimTo(limit);
  }

  synchronized void limitTo(long bytes) {
    limit = bytes;
    trimTo(limit);
  }

  synchronized void trimTo(long bytes) {
    while (heldBytes > bytes && !idle.isEmpty()) {
      T oldest = idle.removeLast();
      heldBytes -= oldest.bytes();
      Closing.all(List.of(oldest::close));
    }
  }

  @Override
  public void close() {
    limitTo(0);
  }

  private T allocate(long size) {
    synchronized (this) {
      trimTo(limit - size);
    }
    T buffer = allocator.apply(size);
    synchronized (this) {
      heldBytes += size;
    }
    return buffer;
  }

  private synchronized Optional<T> reuse(long least, long most) {
    Optional<T> best =
        idle.stream()
            .filter(buffer -> buffer.bytes() >= least && buffer.bytes() <= most)
            .min(Comparator.comparingLong(Allocation::bytes));
    best.ifPresent(idle::remove);
    return best;
  }
}
