package io.convoy.runtime;

import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clReleaseKernel;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jocl.cl_command_queue;
import org.jocl.cl_kernel;
import org.jocl.cl_program;

/**
 * A kernel that all threads of a context share.
 *
 * <p>Setting an argument through JOCL takes most of a microsecond, and a small layer takes ten. So
 * each recent launch keeps its own instance, on which only what changed is set again.
 */
public final class Kernel {
  private static final int MAX_INSTANCES = 64;

  private record Instance(cl_kernel handle, Arguments bound) {}

  private final Supplier<CompletableFuture<cl_program>> program;
  private final boolean buildsAhead;
  private final String name;
  private final String action;
  private final Map<Integer, Instance> instances = new LinkedHashMap<>();

  Kernel(Supplier<CompletableFuture<cl_program>> program, String name, boolean buildsAhead) {
    this.program = program;
    this.name = name;
    this.buildsAhead = buildsAhead;
    action = "launch " + name;
  }

  /** On a GPU, starts building its program in the background. */
  public void buildAhead() {
    if (buildsAhead) {
      var unused = program.get();
    }
  }

  /** Synchronised, because arguments belong to an instance until it is enqueued. */
  synchronized void enqueue(cl_command_queue queue, Grid grid, Arguments arguments) {
    int signature = arguments.signature();
    Instance instance = take(signature);
    Arguments bound = new Arguments();
    try {
      arguments.bindTo(instance.handle(), instance.bound(), action);
      bound.then(arguments);
    } finally {
      instances.put(signature, new Instance(instance.handle(), bound));
    }
    long[] global = {grid.x() * grid.items(), grid.y(), grid.z()};
    long[] local = {grid.items(), 1, 1};
    Status.check(
        clEnqueueNDRangeKernel(queue, instance.handle(), 3, null, global, local, 0, null, null),
        action);
  }

  synchronized void release() {
    instances
        .values()
        .forEach(instance -> Status.check(clReleaseKernel(instance.handle()), "release " + name));
    instances.clear();
  }

  /** Removes the instance for a signature, or else the least recently used, or makes one. */
  private Instance take(int signature) {
    Instance instance = instances.remove(signature);
    if (instance == null && instances.size() == MAX_INSTANCES) {
      instance = instances.remove(instances.keySet().iterator().next());
    }
    return instance == null ? new Instance(create(), new Arguments()) : instance;
  }

  private cl_kernel create() {
    try {
      cl_program built = program.get().join();
      return Status.create("find " + name, code -> clCreateKernel(built, name, code));
    } catch (CompletionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new DeviceException("Cannot build " + name + ": " + cause.getMessage(), cause);
    }
  }
}
