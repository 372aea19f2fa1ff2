package io.convoy.engine;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Shares out the budget of pinned memory among batches, which wait their turn when it is spent. */
final class Allowance {
  private static final long QUANTUM = 1 << 20;

  // Those who wait hold nothing, but a holder may be stuck behind one of them in the same task.
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);

  private final long limit;
  private final Set<Share> shares = new HashSet<>();
  private volatile long taken;
  private volatile long fairBytes;

  Allowance(long limit) {
    this.limit = limit;
  }

  /** What one batch holds. */
  final class Share implements AutoCloseable {
    private long bytes;
    private @Nullable Thread holder;

    /** Whether it can grow to {@code total} at once, and within its fair part. */
    boolean canHold(long total) {
      return total <= bytes || (total <= fairBytes && hasFree(total - bytes));
    }

    long fairBytes() {
      return fairBytes;
    }

    /** A thread that already holds memory goes over the budget, since waiting could deadlock. */
    void growTo(long total) {
      if (total > bytes) {
        take(this, Math.max(total - bytes, Math.min(QUANTUM, fairBytes / 8)));
      }
    }

    void release() {
      synchronized (Allowance.this) {
        taken -= bytes;
        bytes = 0;
        holder = null;
        Allowance.this.notifyAll();
      }
    }

    @Override
    public void close() {
      synchronized (Allowance.this) {
        release();
        shares.remove(this);
        fairBytes = limit / Math.max(1, shares.size());
      }
    }
  }

  boolean hasFree(long bytes) {
    return taken + bytes <= limit;
  }

  synchronized Share newShare() {
    Share share = new Share();
    shares.add(share);
    fairBytes = limit / shares.size();
    return share;
  }

  private synchronized void take(Share share, long bytes) {
    Thread thread = Thread.currentThread();
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    try {
      while (taken > 0
          && taken + bytes > limit
          && shares.stream().noneMatch(other -> thread.equals(other.holder))
          && System.nanoTime() - deadline < 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      throw Lanes.cancelled(e);
    }
    taken += bytes;
    share.bytes += bytes;
    share.holder = thread;
  }
}
