package io.convoy.runtime;

/** Memory outside the Java heap. */
public interface Allocation extends AutoCloseable {
  long bytes();

  @Override
  void close();
}
