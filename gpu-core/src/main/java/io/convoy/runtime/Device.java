package io.convoy.runtime;

import static org.jocl.CL.CL_DEVICE_EXTENSIONS;
import static org.jocl.CL.CL_DEVICE_GLOBAL_MEM_SIZE;
import static org.jocl.CL.CL_DEVICE_MAX_COMPUTE_UNITS;
import static org.jocl.CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE;
import static org.jocl.CL.CL_DEVICE_NAME;
import static org.jocl.CL.CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT;
import static org.jocl.CL.CL_DEVICE_SINGLE_FP_CONFIG;
import static org.jocl.CL.CL_DEVICE_TYPE;
import static org.jocl.CL.CL_DEVICE_TYPE_CPU;
import static org.jocl.CL.CL_DEVICE_VENDOR;
import static org.jocl.CL.CL_DRIVER_VERSION;
import static org.jocl.CL.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
import static org.jocl.CL.clGetDeviceInfo;

import io.convoy.kernels.Target;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jocl.Pointer;
import org.jocl.cl_device_id;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An OpenCL device, and the facts about it that Convoy acts on. */
public final class Device {
  private static final Logger LOG = LoggerFactory.getLogger(Device.class);
  private static final AtomicBoolean FALLBACK_LOGGED = new AtomicBoolean();
  private static final int NVIDIA_CAPABILITY_MAJOR = 0x4000;

  final cl_device_id id;
  private final String name;
  private final boolean gpu;
  private final int computeUnits;
  private final long memoryBytes;
  private final long maxBufferBytes;

  Device(cl_device_id id) {
    this.id = id;
    name = text(CL_DEVICE_NAME);
    gpu = (info(CL_DEVICE_TYPE).getLong() & CL_DEVICE_TYPE_CPU) == 0;
    computeUnits = info(CL_DEVICE_MAX_COMPUTE_UNITS).getInt();
    memoryBytes = info(CL_DEVICE_GLOBAL_MEM_SIZE).getLong();
    maxBufferBytes = info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).getLong();
  }

  /**
   * Picks a device.
   *
   * @param choice {@code auto} (a GPU before a CPU), {@code gpu}, {@code cpu}, a position in {@link
   *     OpenCl#devices}, or part of a device's name
   */
  public static Device choose(String choice) {
    List<Device> devices = OpenCl.devices();
    String wanted = choice.strip().toLowerCase(Locale.ROOT);
    Predicate<Device> matches =
        switch (wanted) {
          case "auto" -> device -> true;
          case "gpu" -> Device::isGpu;
          case "cpu" -> device -> !device.isGpu();
          default ->
              wanted.matches("\\d{1,2}")
                  ? device -> devices.indexOf(device) == Integer.parseInt(wanted)
                  : device -> device.name.toLowerCase(Locale.ROOT).contains(wanted);
        };
    Device device =
        devices.stream()
            .filter(matches)
            .findFirst()
            .orElseThrow(
                () ->
                    new DeviceException(
                        "Cannot find the device '" + choice + "': OpenCL lists " + devices));
    if (wanted.equals("auto") && !device.isGpu() && !FALLBACK_LOGGED.getAndSet(true)) {
      LOG.warn("Convoy runs on the CPU device {}, because {}", device, whyNoGpu());
    }
    return device;
  }

  public String name() {
    return name;
  }

  public String vendor() {
    return text(CL_DEVICE_VENDOR);
  }

  public String driverVersion() {
    return text(CL_DRIVER_VERSION);
  }

  public boolean isGpu() {
    return gpu;
  }

  public int computeUnits() {
    return computeUnits;
  }

  public long memoryBytes() {
    return memoryBytes;
  }

  public long maxBufferBytes() {
    return maxBufferBytes;
  }

  /** The kernel families that this device can run, fastest first. */
  public List<Target> targets() {
    if (!gpu) {
      return info(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT).getInt() >= 16
          ? List.of(Target.WIDE_CPU, Target.CPU, Target.PORTABLE_GPU)
          : List.of(Target.CPU, Target.WIDE_CPU, Target.PORTABLE_GPU);
    }
    boolean nvidia = text(CL_DEVICE_EXTENSIONS).contains("cl_nv_device_attribute_query");
    int capability = nvidia ? info(NVIDIA_CAPABILITY_MAJOR).getInt() : 0;
    if (capability == 9) {
      return List.of(Target.HOPPER, Target.AMPERE, Target.PORTABLE_GPU);
    }
    return capability >= 8
        ? List.of(Target.AMPERE, Target.PORTABLE_GPU)
        : List.of(Target.PORTABLE_GPU);
  }

  boolean canDivideExactly() {
    return (info(CL_DEVICE_SINGLE_FP_CONFIG).getLong() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  }

  @Override
  public String toString() {
    return name;
  }

  private static String whyNoGpu() {
    if (Files.exists(Path.of("/dev/nvidiactl"))) {
      return "this host has an NVIDIA GPU that OpenCL does not list: check that "
          + VendorFolder.NVIDIA_LIBRARY
          + " is on the library path, and CUDA_VISIBLE_DEVICES";
    }
    return "no installed OpenCL driver offers a GPU";
  }

  private String text(int property) {
    return StandardCharsets.UTF_8.decode(info(property)).toString().trim();
  }

  private ByteBuffer info(int property) {
    long[] size = new long[1];
    Status.check(clGetDeviceInfo(id, property, 0, null, size), "query a device");
    byte[] value = new byte[(int) size[0]];
    Status.check(
        clGetDeviceInfo(id, property, value.length, Pointer.to(value), null), "query a device");
    return ByteBuffer.wrap(value).order(ByteOrder.nativeOrder());
  }
}
