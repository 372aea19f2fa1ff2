package io.convoy.runtime;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Optional;
import java.util.function.LongFunction;

/** Keeps returned buffers for reuse, and frees the oldest beyond a limit on idle bytes. */
final class Pool<T extends Allocation> implements AutoCloseable {
  private static final long SMALLEST = 64 << 10;

  private final LongFunction<T> allocator;
  private final long idleLimit;
  private final long largest;
  private final Deque<T> idle = new ArrayDeque<>();
  private long idleBytes;
  private boolean closed;

  Pool(LongFunction<T> allocator, long idleLimit, long largest) {
    this.allocator = allocator;
    this.idleLimit = idleLimit;
    this.largest = largest;
  }

  Lease<T> borrow(long bytes) {
    // Four sizes to each doubling let similar requests share buffers and waste at most a quarter.
    long step = Math.max(SMALLEST, Long.highestOneBit(bytes) / 4);
    long size = Math.max(bytes, Math.min(largest, (Math.max(bytes, 1) + step - 1) / step * step));
    return new Lease<>(this, reuse(bytes, 2 * size).orElseGet(() -> allocator.apply(size)));
  }

  synchronized void takeBack(T buffer) {
    idle.addFirst(buffer);
    idleBytes += buffer.bytes();
    trimTo(closed ? 0 : idleLimit);
  }

  @Override
  public synchronized void close() {
    closed = true;
    trimTo(0);
  }

  private synchronized Optional<T> reuse(long least, long most) {
    Optional<T> best =
        idle.stream()
            .filter(buffer -> buffer.bytes() >= least && buffer.bytes() <= most)
            .min(Comparator.comparingLong(Allocation::bytes));
    if (best.isPresent()) {
      idle.remove(best.get());
      idleBytes -= best.get().bytes();
    }
    return best;
  }

  private void trimTo(long limit) {
    while (idleBytes > limit) {
      T oldest = idle.removeLast();
      idleBytes -= oldest.bytes();
      oldest.close();
    }
  }
}
