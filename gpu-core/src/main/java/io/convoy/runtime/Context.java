package io.convoy.runtime;

import static org.jocl.CL.CL_MEM_ALLOC_HOST_PTR;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateCommandQueue;
import static org.jocl.CL.clCreateContext;
import static org.jocl.CL.clReleaseContext;
import static org.jocl.CL.clRetainCommandQueue;

import io.convoy.kernels.KernelSource;
import io.convoy.kernels.Target;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_mem;

/** An OpenCL context on one device, with its programs and buffer pools. It is thread-safe. */
public final class Context implements AutoCloseable {
  private static final long POOL_BYTES = 256L << 20;

  final cl_context handle;
  private final Device device;
  private final Target target;
  private final Programs programs;
  private final AtomicLong allocatedBytes = new AtomicLong();
  private final Queue mappingQueue;
  private final Queue cpuQueue;
  private final Pool<DeviceBuffer> devicePool;
  private final Pool<PinnedBuffer> pinnedPool;

  /** Opens a context that runs the device's fastest kernels. */
  public Context(Device device, Path cacheFolder) {
    this(device, device.targets().get(0), cacheFolder);
  }

  /** Opens a context that runs the kernels of {@code target}, one of {@link Device#targets}. */
  public Context(Device device, Target target, Path cacheFolder) {
    this.device = device;
    this.target = target;
    handle =
        Status.create(
            "open " + device,
            code -> clCreateContext(null, 1, new cl_device_id[] {device.id}, null, null, code));
    OpenCl.restoreSignalHandlers();
    programs = new Programs(handle, device, new ProgramCache(cacheFolder));
    mappingQueue = openQueue();
    cpuQueue = openQueue();
    devicePool = new Pool<>(this::allocate, POOL_BYTES, device.maxBufferBytes());
    pinnedPool =
        new Pool<>(
            bytes ->
                new PinnedBuffer(
                    mappingQueue, allocate(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR)),
            POOL_BYTES,
            PinnedBuffer.MAX_BYTES);
  }

  /** The user's own cache of compiled programs. */
  public static Path defaultCacheFolder() {
    String cacheHome = System.getenv("XDG_CACHE_HOME");
    return cacheHome == null || cacheHome.isEmpty()
        ? Path.of(System.getProperty("user.home"), ".cache", "convoy")
        : Path.of(cacheHome, "convoy");
  }

  public Device device() {
    return device;
  }

  public Target target() {
    return target;
  }

  /** Returns at once, and the first launch waits for the program. A GPU's builds meanwhile. */
  public Kernel kernel(KernelSource source, String name) {
    Kernel kernel = deferredKernel(source, name);
    kernel.buildAhead();
    return kernel;
  }

  /** A kernel that may yet be fused away, so that nothing is built until it is wanted. */
  public Kernel deferredKernel(KernelSource source, String name) {
    return programs.kernel(source, name);
  }

  /** Opens a queue, which the caller closes. */
  public Queue newQueue() {
    if (device.isGpu()) {
      return openQueue();
    }
    // PoCL 3.1 can abort the process when one kernel runs on two queues at once. A kernel takes
    // every core anyway, so on a CPU all work goes through one.
    Status.check(clRetainCommandQueue(cpuQueue.handle), "share a queue");
    return new Queue(this, cpuQueue.handle);
  }

  /** Allocates memory that the caller closes, which is safe while queued work still uses it. */
  public DeviceBuffer allocate(long bytes) {
    return allocate(bytes, CL_MEM_READ_WRITE);
  }

  /** Lends device memory. Finish the work that uses it before closing the lease. */
  public Lease<DeviceBuffer> borrow(long bytes) {
    return devicePool.borrow(bytes);
  }

  /** Lends host memory that the device can copy at full speed. */
  public Lease<PinnedBuffer> borrowPinned(long bytes) {
    return pinnedPool.borrow(bytes);
  }

  /** What each pool is trimmed to, lent buffers included. */
  public void limitPools(long deviceBytes, long pinnedBytes) {
    devicePool.limitTo(deviceBytes);
    pinnedPool.limitTo(pinnedBytes);
  }

  /** Frees the idle buffers by which the pools exceed their limits. */
  public void trimPools() {
    devicePool.trim();
    pinnedPool.trim();
  }

  /** Frees every idle buffer. */
  public void emptyPools() {
    devicePool.trimTo(0);
    pinnedPool.trimTo(0);
  }

  /** Device and pinned memory now held, including what lies idle in the pools. */
  public long allocatedBytes() {
    return allocatedBytes.get();
  }

  /** How many programs were compiled from source rather than found in a cache. */
  public int compilations() {
    return programs.compilations();
  }

  @Override
  public void close() {
    Closing.all(
        List.of(
            pinnedPool::close,
            devicePool::close,
            mappingQueue::close,
            cpuQueue::close,
            programs::close,
            () -> Status.check(clReleaseContext(handle), "close " + device)));
  }

  @SuppressWarnings("deprecation") // Its replacement needs OpenCL 2.0.
  private Queue openQueue() {
    return new Queue(
        this,
        Status.create("open a queue", code -> clCreateCommandQueue(handle, device.id, 0, code)));
  }

  private DeviceBuffer allocate(long bytes, long flags) {
    if (bytes > device.maxBufferBytes()) {
      throw new DeviceException(
          DeviceException.Kind.OUT_OF_MEMORY,
          "Cannot allocate "
              + bytes
              + " bytes: the largest buffer on "
              + device
              + " is "
              + device.maxBufferBytes(),
          null);
    }
    cl_mem memory =
        Status.create(
            "allocate " + bytes + " bytes",
            code -> clCreateBuffer(handle, flags, Math.max(bytes, 1), null, code));
    return new DeviceBuffer(memory, bytes, allocatedBytes);
  }
}
