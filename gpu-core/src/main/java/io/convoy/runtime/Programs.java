package io.convoy.runtime;

import static org.jocl.CL.CL_PROGRAM_BINARIES;
import static org.jocl.CL.CL_PROGRAM_BINARY_SIZES;
import static org.jocl.CL.CL_PROGRAM_BUILD_LOG;
import static org.jocl.CL.CL_SUCCESS;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateProgramWithBinary;
import static org.jocl.CL.clCreateProgramWithSource;
import static org.jocl.CL.clGetProgramBuildInfo;
import static org.jocl.CL.clGetProgramInfo;
import static org.jocl.CL.clReleaseProgram;

import io.convoy.kernels.KernelSource;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_program;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds each program once for a context, in the background, through the cache on disk. */
final class Programs implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Programs.class);

  private record Entry(KernelSource source, String name) {}

  private final cl_context context;
  private final Device device;
  private final ProgramCache cache;
  private final Map<KernelSource, CompletableFuture<cl_program>> programs =
      new ConcurrentHashMap<>();
  private final Map<Entry, Kernel> kernels = new ConcurrentHashMap<>();
  private final AtomicInteger compilations = new AtomicInteger();
  private final ExecutorService builders =
      Executors.newFixedThreadPool(
          Math.min(16, Runtime.getRuntime().availableProcessors()),
          work -> {
            // LLVM recurses deeply on unrolled loops.
            Thread thread = new Thread(null, work, "convoy-compiler", 16 << 20);
            thread.setDaemon(true);
            return thread;
          });

  Programs(cl_context context, Device device, ProgramCache cache) {
    this.context = context;
    this.device = device;
    this.cache = cache;
  }

  Kernel kernel(KernelSource source, String name) {
    // A CPU does not build ahead, since that would take the cores that the work needs.
    return kernels.computeIfAbsent(
        new Entry(source, name), entry -> new Kernel(() -> program(source), name, device.isGpu()));
  }

  int compilations() {
    return compilations.get();
  }

  @Override
  public void close() {
    builders.shutdown();
    kernels.values().forEach(Kernel::release);
    for (CompletableFuture<cl_program> pending : programs.values()) {
      cl_program program = pending.exceptionally(failure -> null).join();
      if (program != null) {
        release(program);
      }
    }
  }

  private CompletableFuture<cl_program> program(KernelSource source) {
    return programs.computeIfAbsent(
        source, key -> CompletableFuture.supplyAsync(() -> obtain(source), builders));
  }

  private cl_program obtain(KernelSource source) {
    String text = source.text();
    // Newer drivers would otherwise take a plain pointer for a generic one, and not a private one.
    String options =
        "-w -cl-std=CL1.2"
            + (device.canDivideExactly() ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    String key = String.join("\n", device.name(), device.driverVersion(), options, text);
    Optional<byte[]> cached = cache.read(key);
    if (cached.isPresent()) {
      try {
        return load(cached.get(), options);
      } catch (DeviceException e) {
        LOG.info("Rebuilding {}: the driver refused the cached program", source.file(), e);
      }
    }
    compilations.incrementAndGet();
    cl_program program =
        build(
            Status.create(
                "create a program",
                code -> clCreateProgramWithSource(context, 1, new String[] {text}, null, code)),
            options);
    byte[] binary = binaryOf(program);
    OpenCl.stopRestoringSignalHandlers();
    if (source.needsSm90a()) {
      release(program);
      binary =
          source
              .enableSm90a(new String(binary, StandardCharsets.ISO_8859_1))
              .getBytes(StandardCharsets.ISO_8859_1);
      program = load(binary, options);
    }
    cache.write(key, binary);
    return program;
  }

  private cl_program load(byte[] binary, String options) {
    cl_device_id[] devices = {device.id};
    return build(
        Status.create(
            "load a program",
            code ->
                clCreateProgramWithBinary(
                    context,
                    1,
                    devices,
                    new long[] {binary.length},
                    new byte[][] {binary},
                    null,
                    code)),
        options);
  }

  private cl_program build(cl_program program, String options) {
    int code = clBuildProgram(program, 1, new cl_device_id[] {device.id}, options, null, null);
    OpenCl.restoreSignalHandlers();
    if (code != CL_SUCCESS) {
      String log = logOf(program);
      release(program);
      throw new DeviceException(device + " reports " + CL.stringFor_errorCode(code) + "\n" + log);
    }
    return program;
  }

  private String logOf(cl_program program) {
    long[] size = new long[1];
    Status.check(
        clGetProgramBuildInfo(program, device.id, CL_PROGRAM_BUILD_LOG, 0, null, size),
        "read a build log");
    byte[] log = new byte[(int) size[0]];
    Status.check(
        clGetProgramBuildInfo(
            program, device.id, CL_PROGRAM_BUILD_LOG, log.length, Pointer.to(log), null),
        "read a build log");
    return new String(log, StandardCharsets.UTF_8).trim();
  }

  private static byte[] binaryOf(cl_program program) {
    long[] size = new long[1];
    Status.check(
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, Sizeof.size_t, Pointer.to(size), null),
        "read a program");
    byte[] binary = new byte[(int) size[0]];
    Status.check(
        clGetProgramInfo(
            program, CL_PROGRAM_BINARIES, Sizeof.POINTER, Pointer.to(Pointer.to(binary)), null),
        "read a program");
    return binary;
  }

  private static void release(cl_program program) {
    Status.check(clReleaseProgram(program), "release a program");
  }
}
