package io.convoy.runtime;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A buffer on loan from a pool. Closing the lease hands it back. */
public final class Lease<T extends Allocation> implements AutoCloseable {
  private final Pool<T> pool;
  private @Nullable T buffer;

  Lease(Pool<T> pool, T buffer) {
    this.pool = pool;
    this.buffer = buffer;
  }

  public T buffer() {
    return requireNonNull(buffer, "The lease has ended");
  }

  @Override
  public void close() {
    if (buffer != null) {
      pool.takeBack(buffer);
      buffer = null;
    }
  }
}
