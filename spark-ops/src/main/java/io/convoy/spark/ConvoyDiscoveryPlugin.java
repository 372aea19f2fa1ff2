package io.convoy.spark;

import io.convoy.runtime.Device;
import io.convoy.spark.executor.DeviceAddresses;
import io.convoy.spark.executor.Setting;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.api.resource.ResourceDiscoveryPlugin;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.resource.ResourceRequest;

/**
 * Finds the addresses of Spark's {@code gpu} resource through OpenCL, in place of a discovery
 * script: {@code spark.resources.discoveryPlugin=io.convoy.spark.ConvoyDiscoveryPlugin}. It offers
 * a CPU only where {@code spark.convoy.device} asks for one.
 */
public final class ConvoyDiscoveryPlugin implements ResourceDiscoveryPlugin {
  /** Spark calls this. */
  public ConvoyDiscoveryPlugin() {}

  @Override
  public Optional<ResourceInformation> discoverResource(ResourceRequest request, SparkConf conf) {
    if (!request.id().resourceName().equals("gpu")) {
      return Optional.empty();
    }
    String choice = Setting.DEVICE.in(conf).replaceFirst("(?i)^\\s*auto\\s*$", "gpu");
    return Optional.of(
        new ResourceInformation(
            "gpu", DeviceAddresses.of(Device.matching(choice)).all().toArray(String[]::new)));
  }
}
