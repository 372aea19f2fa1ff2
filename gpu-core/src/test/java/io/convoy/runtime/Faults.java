package io.convoy.runtime;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jocl.CL;

/** Makes OpenCL calls in this JVM fail until it is closed. */
public final class Faults implements AutoCloseable {
  public static final int OUT_OF_MEMORY = CL.CL_MEM_OBJECT_ALLOCATION_FAILURE;
  public static final int OUT_OF_RESOURCES = CL.CL_OUT_OF_RESOURCES;
  public static final int BROKEN_CONTEXT = CL.CL_INVALID_COMMAND_QUEUE;

  private final AtomicInteger injected = new AtomicInteger();

  /** {@code fails} sees each action, such as "launch multiply" or "allocate 65536 bytes". */
  @SuppressWarnings("StaticAssignmentInConstructor")
  public Faults(int code, Predicate<String> fails) {
    Status.faults =
        action -> {
          if (!fails.test(action)) {
            return CL.CL_SUCCESS;
          }
          injected.incrementAndGet();
          return code;
        };
  }

  /** Fails the nth action, counted from 1, that starts with {@code prefix}. */
  public static Faults once(int code, String prefix, int nth) {
    AtomicInteger seen = new AtomicInteger();
    return new Faults(code, action -> action.startsWith(prefix) && seen.incrementAndGet() == nth);
  }

  public int injected() {
    return injected.get();
  }

  @Override
  public void close() {
    Status.faults = action -> CL.CL_SUCCESS;
  }
}
