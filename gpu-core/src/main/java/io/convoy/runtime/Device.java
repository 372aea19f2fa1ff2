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
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jocl.Pointer;
import org.jocl.cl_device_id;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An OpenCL device, and the facts about it that Convoy acts on. */
public final class Device {
  private static final Logger LOG = LoggerFactory.getLogger(Device.class);
  private static final AtomicBoolean FALLBACK_LOGGED = new AtomicBoolean();
  private static final int NVIDIA_CAPABILITY_MAJOR = 0x4000;
  private static final int NVIDIA_PCI_BUS = 0x4008;
  private static final int NVIDIA_PCI_SLOT = 0x4009;
  private static final int NVIDIA_PCI_DOMAIN = 0x400A;
  private static final int AMD_TOPOLOGY = 0x4037;
  private static final int KHR_PCI_BUS_INFO = 0x410F;
  private static final int KHR_UUID = 0x106A;
  private static final int HOST_UNIFIED_MEMORY = 0x1035;

  /**
   * What other tools know a device by, as far as its driver tells.
   *
   * @param pci in the form {@code 0000:3b:00.0}
   */
  public record Identity(@Nullable String uuid, @Nullable String pci) {}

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

  /** The first of {@link #matching}. */
  public static Device choose(String choice) {
    return matching(choice).get(0);
  }

  /**
   * The best device that matches, and the other matches from its vendor.
   *
   * @param choice {@code auto} (a GPU before a CPU), {@code gpu}, {@code cpu}, a position in {@link
   *     OpenCl#devices}, or part of a device's name
   */
  public static List<Device> matching(String choice) {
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
            .orElseThrow(() ->
                new DeviceException(
                    "Cannot find the device '" + choice + "': OpenCL lists " + devices));
    if (wanted.equals("auto") && !device.isGpu() && !FALLBACK_LOGGED.getAndSet(true)) {
      LOG.warn("Convoy runs on the CPU device {}, because {}", device, whyNoGpu());
    }
    return devices.stream()
        .filter(matches)
        .filter(other -> other.gpu == device.gpu && other.vendor().equals(device.vendor()))
        .toList();
  }

  public Identity identity() {
    ByteBuffer uuid = has("cl_khr_device_uuid") ? info(KHR_UUID).order(ByteOrder.BIG_ENDIAN) : null;
    return new Identity(
        uuid == null ? null : new UUID(uuid.getLong(), uuid.getLong()).toString(), pci());
  }

  /** Equal for devices of one make and size. */
  public String model() {
    return name + ", " + computeUnits + " compute units";
  }

  public boolean isNvidia() {
    return has("cl_nv_device_attribute_query");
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
    int capability = isNvidia() ? info(NVIDIA_CAPABILITY_MAJOR).getInt() : 0;
    if (capability == 9) {
      return List.of(Target.HOPPER, Target.AMPERE, Target.PORTABLE_GPU);
    }
    return capability >= 8
        ? List.of(Target.AMPERE, Target.PORTABLE_GPU)
        : List.of(Target.PORTABLE_GPU);
  }

  /** True of CPUs and integrated GPUs. */
  boolean sharesHostMemory() {
    return info(HOST_UNIFIED_MEMORY).getInt() != 0;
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

  private @Nullable String pci() {
    String form = "%04x:%02x:%02x.%x";
    if (has("cl_khr_pci_bus_info")) {
      ByteBuffer bus = info(KHR_PCI_BUS_INFO);
      return form.formatted(bus.getInt(), bus.getInt(), bus.getInt(), bus.getInt());
    }
    if (isNvidia()) {
      int slot = info(NVIDIA_PCI_SLOT).getInt();
      return form.formatted(
          info(NVIDIA_PCI_DOMAIN).getInt(), info(NVIDIA_PCI_BUS).getInt(), slot >> 3, slot & 7);
    }
    if (gpu && has("cl_amd_device_attribute_query")) {
      ByteBuffer topology = info(AMD_TOPOLOGY);
      return form.formatted(0, topology.get(21), topology.get(22), topology.get(23));
    }
    return null;
  }

  private boolean has(String extension) {
    return text(CL_DEVICE_EXTENSIONS).contains(extension);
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
