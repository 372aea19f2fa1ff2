package io.convoy.runtime;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_program;
import org.jspecify.annotations.Nullable;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clReleaseKernel;

/** A kernel that all threads of a context share. */
public final class Kernel {
  private final CompletableFuture<cl_program> program;
  private final String name;
  private final String action;
  private @Nullable cl_kernel handle;

  Kernel(CompletableFuture<cl_program> program, String name) {
    this.program = program;
    this.name = name;
    action = "launch " + name;
  }

  /** Synchronised, because arguments belong to the kernel until it is enqueued. */
  synchronized void enqueue(cl_command_queue queue, Grid grid, Arguments arguments) {
    if (handle == null) {
      handle = create();
    }
    arguments.bindTo(handle, action);
    long[] global = {grid.x() * grid.items(), grid.y(), grid.z()};
    long[] local = {grid.items(), 1, 1};
    Status.check(clEnqueueNDRangeKernel(queue, handle, 3, null, global, local, 0, null, null), action);
  }

  synchronized void release() {
    if (handle != null) {
      Status.check(clReleaseKernel(handle), "release " + name);
      handle = null;
    }
  }

  private cl_kernel create() {
    try {
      cl_program built = program.join();
      return Status.create("find " + name, code -> clCreateKernel(built, name, code));
    } catch (CompletionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new DeviceException("Cannot build " + name + ": " + cause.getMessage(), cause);
    }
  }
}
