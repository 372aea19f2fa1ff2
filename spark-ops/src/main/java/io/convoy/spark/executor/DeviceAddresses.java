package io.convoy.spark.executor;

import io.convoy.runtime.Device;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Between the addresses of Spark's {@code gpu} resource and devices. An address is any text that a
 * discovery script chose, and OpenCL lists devices in an order of its own.
 *
 * @param devices in OpenCL's order
 * @param visible the value of {@code CUDA_VISIBLE_DEVICES}, where that has narrowed the list
 */
public record DeviceAddresses(List<Device.Identity> devices, @Nullable String visible) {
  public static DeviceAddresses of(List<Device> devices) {
    return new DeviceAddresses(
        devices.stream().map(Device::identity).toList(),
        devices.get(0).isNvidia() ? System.getenv("CUDA_VISIBLE_DEVICES") : null);
  }

  /** An address for each device, which where possible means the same in every process. */
  public List<String> all() {
    return IntStream.range(0, devices.size()).mapToObj(this::addressOf).toList();
  }

  /** The position of the device with this UUID, PCI id, or number as {@code nvidia-smi} counts. */
  int find(String address) {
    String text = address.strip().toLowerCase(Locale.ROOT);
    Optional<Integer> found;
    if (text.matches("\\d{1,3}")) {
      found = numbered(text);
    } else if (text.matches("(\\p{XDigit}{4,8}:)?\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d")) {
      // nvidia-smi writes eight digits for the domain, and lspci none.
      String pci = ("0000:" + text).substring(text.length() - 7);
      found = only(device -> pci.equals(device.pci()));
    } else {
      String start = text.replaceFirst("^(gpu|mig)-", "");
      found = only(device -> device.uuid() != null && device.uuid().startsWith(start));
    }
    return found.orElseThrow(() ->
        new IllegalStateException(
            "Cannot find the GPU at the address '"
                + address
                + "', which Spark gave this task: OpenCL offers "
                + all()
                + (visible == null ? "" : ", and CUDA_VISIBLE_DEVICES is '" + visible + "'")
                + ". Check the driver, or have io.convoy.spark.ConvoyDiscoveryPlugin find the addresses"));
  }

  private Optional<Integer> numbered(String number) {
    int index = Integer.parseInt(number);
    if (visible == null) {
      return positions()
          .boxed()
          .sorted(Comparator.comparing(i -> String.valueOf(devices.get(i).pci())))
          .skip(index)
          .findFirst();
    }
    // The driver lists only these, in this order. A number that is not among them counts within
    // them.
    int listed = Arrays.stream(visible.split(",", -1)).map(String::strip).toList().indexOf(number);
    return Optional.of(listed >= 0 ? listed : index).filter(i -> i < devices.size());
  }

  private String addressOf(int position) {
    Device.Identity device = devices.get(position);
    String uuid = device.uuid();
    if (uuid != null && only(other -> uuid.equals(other.uuid())).isPresent()) {
      return "GPU-" + uuid;
    }
    return device.pci() == null ? Integer.toString(position) : device.pci();
  }

  private Optional<Integer> only(Predicate<Device.Identity> matches) {
    List<Integer> all = positions().filter(i -> matches.test(devices.get(i))).boxed().toList();
    return all.size() == 1 ? Optional.of(all.get(0)) : Optional.empty();
  }

  private IntStream positions() {
    return IntStream.range(0, devices.size());
  }
}
