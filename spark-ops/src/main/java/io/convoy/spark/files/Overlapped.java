package io.convoy.spark.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Does a task's file operations several at a time, and gives their results in order. One at a time,
 * an object store's latency would hold a task to a few dozen small files a second.
 */
final class Overlapped<T, R> implements Iterator<R> {
  private static final int MOST_FILES = 16;
  private static final long MOST_BYTES = 8 << 20;

  interface Operation<T, R> {
    R apply(T item) throws IOException;
  }

  private record Pending<R>(Future<R> result, long bytes) {}

  private final Iterator<T> items;
  private final ToLongFunction<T> bytesOf;
  private final Operation<T, R> operation;
  private final Queue<Pending<R>> pending = new ArrayDeque<>();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(work -> new Thread(work, "convoy-files"));
  private long bytes;
  private int window = 1;

  /** Its threads end with the task. */
  Overlapped(Iterator<T> items, ToLongFunction<T> bytesOf, Operation<T, R> operation) {
    this.items = items;
    this.bytesOf = bytesOf;
    this.operation = operation;
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> stop());
  }

  @Override
  public boolean hasNext() {
    return !pending.isEmpty() || items.hasNext();
  }

  @Override
  public R next() {
    while (pending.size() < window && bytes < MOST_BYTES && items.hasNext()) {
      T item = items.next();
      long size = bytesOf.applyAsLong(item);
      pending.add(new Pending<>(threads.submit(() -> operation.apply(item)), size));
      bytes += size;
    }
    window = Math.min(MOST_FILES, window + 1);
    Pending<R> first = pending.remove();
    bytes -= first.bytes;
    try {
      return first.result.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The task was interrupted", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof IOException failure
          ? new UncheckedIOException(failure)
          : (RuntimeException) e.getCause();
    }
  }

  /** Waits, so that nothing is written after a failed job has cleared up. */
  private void stop() {
    threads.shutdown();
    try {
      threads.awaitTermination(10, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
