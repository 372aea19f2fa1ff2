package io.convoy.ops;

import io.convoy.runtime.Allocation;
import io.convoy.runtime.DeviceBuffer;

/** A convolution's weights and bias on the device, as one algorithm reads them. */
public record PreparedWeights(DeviceBuffer packed, DeviceBuffer bias) implements Allocation {
  @Override
  public long bytes() {
    return packed.bytes() + bias.bytes();
  }

  @Override
  public void close() {
    try (bias) {
      packed.close();
    }
  }
}
