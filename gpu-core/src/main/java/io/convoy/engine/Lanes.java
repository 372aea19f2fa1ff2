package io.convoy.engine;

import static java.util.Objects.requireNonNull;

import io.convoy.runtime.Closing;
import io.convoy.runtime.Context;
import io.convoy.runtime.Queue;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * The threads that drive the device, each with its own queue. While one copies, another computes;
 * and device memory depends on their number, not on that of the tasks.
 */
final class Lanes implements AutoCloseable {
  private final Context context;
  private final ExecutorService threads;
  private final Deque<Queue> idle = new ConcurrentLinkedDeque<>();

  Lanes(Context context) {
    this.context = context;
    threads =
        Executors.newFixedThreadPool(
            MemoryBudget.lanes(context.device()),
            work -> {
              Thread thread =
                  new Thread(null, work, "convoy-device", 0, /* inheritThreadLocals= */ false);
              thread.setDaemon(true);
              return thread;
            });
  }

  /** Work that waits for a lane, is running, or is done. */
  static final class Ticket<T> {
    private final AtomicBoolean claimed = new AtomicBoolean();
    private final CompletableFuture<T> outcome = new CompletableFuture<>();

    /** Throws what the work threw. */
    T await() {
      try {
        return outcome.get();
      } catch (InterruptedException e) {
        throw cancelled(e);
      } catch (ExecutionException e) {
        if (e.getCause() instanceof Error error) {
          throw error;
        }
        throw (RuntimeException) requireNonNull(e.getCause());
      }
    }

    /** Returns once the work has ended or can no longer begin, so that its memory may be freed. */
    void abandon() {
      if (claimed.getAndSet(true)) {
        outcome.handle((result, failure) -> true).join();
      } else {
        outcome.cancel(false);
      }
    }
  }

  <T> Ticket<T> submit(Function<Queue, T> work) {
    Ticket<T> ticket = new Ticket<>();
    threads.execute(() -> {
      try {
        if (!ticket.claimed.getAndSet(true)) {
          ticket.outcome.complete(withQueue(work));
        }
      } catch (RuntimeException | Error e) {
        ticket.outcome.completeExceptionally(e);
      }
    });
    return ticket;
  }

  /** All work must have ended or been abandoned. */
  @Override
  public void close() {
    threads.shutdown();
    Closing.all(idle.stream().<Runnable>map(queue -> queue::close).toList());
  }

  static CancellationException cancelled(InterruptedException cause) {
    Thread.currentThread().interrupt();
    CancellationException cancelled =
        new CancellationException("Interrupted while waiting for the device");
    cancelled.initCause(cause);
    return cancelled;
  }

  private <T> T withQueue(Function<Queue, T> work) {
    Queue queue = Objects.requireNonNullElseGet(idle.poll(), context::newQueue);
    try {
      return work.apply(queue);
    } finally {
      idle.push(queue);
    }
  }
}
