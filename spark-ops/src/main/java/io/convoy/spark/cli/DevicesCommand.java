package io.convoy.spark.cli;

import io.convoy.runtime.Device;
import io.convoy.runtime.OpenCl;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;

@CommandLine.Command(
    name = "devices",
    description = "Lists the OpenCL devices, and marks the one that Convoy would use.")
final class DevicesCommand extends Command {
  @Override
  void run(PrintWriter out) {
    List<Device> devices = OpenCl.devices();
    Device chosen = Device.choose(device);
    for (Device each : devices) {
      out.printf(
          Locale.ROOT,
          "%s %d  %s: %s, %d compute units, %.1f GiB, driver %s, %s kernels%n",
          each.equals(chosen) ? "*" : " ",
          devices.indexOf(each),
          each.name(),
          each.isGpu() ? "GPU" : "CPU",
          each.computeUnits(),
          each.memoryBytes() / 0x1p30,
          each.driverVersion(),
          each.targets().get(0).name().toLowerCase(Locale.ROOT));
    }
  }
}
