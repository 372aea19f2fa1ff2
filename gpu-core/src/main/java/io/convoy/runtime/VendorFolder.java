package io.convoy.runtime;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A private list of OpenCL drivers. CUDA containers hold NVIDIA's driver but not the file that
 * tells the OpenCL loader about it, so the loader is pointed at this list while it starts.
 */
final class VendorFolder implements AutoCloseable {
  static final String VARIABLE = "OCL_ICD_VENDORS";
  static final String NVIDIA_LIBRARY = "libnvidia-opencl.so.1";

  private final Path path;

  private VendorFolder(Path path) {
    this.path = path;
  }

  /** The drivers in {@code system} plus NVIDIA's, if that is installed but not listed. */
  static Optional<VendorFolder> addingNvidia(Path system) throws IOException {
    if (!canLoadNvidia()) {
      return Optional.empty();
    }
    List<String> drivers = new ArrayList<>();
    if (Files.isDirectory(system)) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(system, "*.icd")) {
        for (Path file : files) {
          drivers.add(Files.readString(file).strip());
        }
      }
    }
    if (drivers.stream().anyMatch(driver -> driver.contains("libnvidia-opencl"))) {
      return Optional.empty();
    }
    drivers.add(0, NVIDIA_LIBRARY);
    Path folder = Files.createTempDirectory("convoy-opencl-vendors");
    for (int i = 0; i < drivers.size(); i++) {
      Files.writeString(folder.resolve(i + ".icd"), drivers.get(i) + "\n");
    }
    return Optional.of(new VendorFolder(folder));
  }

  /** Older Khronos loaders need the trailing slash. */
  String location() {
    return path + "/";
  }

  @Override
  public void close() throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(path)) {
      for (Path file : files) {
        Files.delete(file);
      }
    }
    Files.delete(path);
  }

  private static boolean canLoadNvidia() {
    try {
      OpenCl.loadPrivately(NVIDIA_LIBRARY);
      return true;
    } catch (UnsatisfiedLinkError notInstalled) {
      return false;
    }
  }
}
