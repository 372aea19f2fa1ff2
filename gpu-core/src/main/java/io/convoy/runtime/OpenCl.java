package io.convoy.runtime;

import static org.jocl.CL.CL_DEVICE_NOT_FOUND;
import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetPlatformIDs;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;
import org.jspecify.annotations.Nullable;

/** Starts OpenCL once for the process, and lists its devices. */
public final class OpenCl {
  private static final Path SYSTEM_VENDORS = Path.of("/etc/OpenCL/vendors");
  private static final String SPECIALIZATION = "POCL_WORK_GROUP_SPECIALIZATION";
  private static final String DRIVER_FILES = "OCL_ICD_FILENAMES";
  private static final int PLATFORM_NOT_FOUND = -1001;
  private static final int RTLD_LAZY = 0x1;
  private static final int RTLD_NODELETE = 0x1000;
  private static final String REMEDY =
      "Install the GPU's driver and an OpenCL loader, or PoCL to run on the CPU"
          + " (Debian and Ubuntu: apt-get install ocl-icd-libopencl1 pocl-opencl-icd)";

  private static @Nullable List<Device> devices;
  private static @Nullable SignalHandlers jvmHandlers;

  private OpenCl() {}

  /**
   * All devices: discrete GPUs, integrated ones, then CPUs.
   *
   * @throws DeviceException if there is none
   */
  public static synchronized List<Device> devices() {
    if (devices == null) {
      try {
        devices = Platform.isLinux() ? discoverOnLinux() : discover();
      } catch (IOException | LinkageError e) {
        throw new DeviceException("Cannot start OpenCL: " + e + ". " + REMEDY, e);
      }
    }
    if (devices.isEmpty()) {
      throw new DeviceException("Cannot find an OpenCL device. " + REMEDY);
    }
    return devices;
  }

  /**
   * Loads a driver for good, keeping its symbols from other drivers that have an LLVM of their own.
   */
  static NativeLibrary loadPrivately(String name) {
    return NativeLibrary.getInstance(
        name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY | RTLD_NODELETE));
  }

  /** Undoes what a driver's compiler did to the process on its first use. */
  static synchronized void restoreSignalHandlers() {
    if (jvmHandlers != null) {
      jvmHandlers.restore();
    }
  }

  /** Drivers have started by now, so handlers that the application sets later are left alone. */
  static synchronized void stopRestoringSignalHandlers() {
    restoreSignalHandlers();
    jvmHandlers = null;
  }

  private static List<Device> discoverOnLinux() throws IOException {
    jvmHandlers = SignalHandlers.protect(SignalHandlers.Libc.load());
    // PoCL would compile each kernel a second time, for a work-group size that it already states.
    if (System.getenv(SPECIALIZATION) == null) {
      Environment.set(SPECIALIZATION, "0");
    }
    String driverFiles = System.getenv(DRIVER_FILES);
    boolean userChoseDrivers = System.getenv(VendorFolder.VARIABLE) != null || driverFiles != null;
    try (VendorFolder vendors =
        userChoseDrivers ? null : VendorFolder.addingNvidia(SYSTEM_VENDORS).orElse(null)) {
      if (vendors == null) {
        return discover();
      }
      Environment.set(VendorFolder.VARIABLE, vendors.location());
      try {
        return discover();
      } finally {
        // Child processes must not inherit a deleted folder.
        Environment.remove(VendorFolder.VARIABLE);
      }
    } finally {
      restoreSignalHandlers();
      // Khronos's loader cuts this list in place, and child processes would see only its first.
      if (driverFiles != null) {
        Environment.set(DRIVER_FILES, driverFiles);
      }
    }
  }

  private static List<Device> discover() {
    // JOCL otherwise unpacks to one fixed name, on which executors that start together collide.
    System.getProperties().putIfAbsent("uniqueLibraryNames", "true");
    int[] count = new int[1];
    int code = clGetPlatformIDs(0, null, count);
    if (code == PLATFORM_NOT_FOUND || count[0] == 0) {
      return List.of();
    }
    cl_platform_id[] platforms = new cl_platform_id[count[0]];
    Status.check(clGetPlatformIDs(platforms.length, platforms, null), "list platforms");
    return Arrays.stream(platforms)
        .flatMap(OpenCl::devicesOf)
        .sorted(
            Comparator.comparing((Device device) -> !device.isGpu())
                .thenComparing(Device::sharesHostMemory))
        .toList();
  }

  private static Stream<Device> devicesOf(cl_platform_id platform) {
    int[] count = new int[1];
    int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, null, count);
    if (code == CL_DEVICE_NOT_FOUND) {
      return Stream.empty();
    }
    Status.check(code, "count devices");
    cl_device_id[] ids = new cl_device_id[count[0]];
    Status.check(
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, ids.length, ids, null), "list devices");
    return Arrays.stream(ids).map(Device::new);
  }
}
