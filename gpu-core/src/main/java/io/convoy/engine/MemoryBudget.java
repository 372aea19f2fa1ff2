package io.convoy.engine;

import static io.convoy.tensor.Checks.require;

import io.convoy.runtime.Device;

/**
 * The memory that an engine keeps within. One row, or one model, that needs more is still tried.
 *
 * @param deviceBytes for weights, and for the rows that are being computed
 * @param pinnedBytes for the rows that wait for the device, and for their results
 */
public record MemoryBudget(long deviceBytes, long pinnedBytes) {
  private static final int GPU_LANES = 3;

  public MemoryBudget {
    require(deviceBytes > 0 && pinnedBytes > 0, "Invalid memory budget: it must be positive");
  }

  /** Host memory follows the heap, as Spark's allowance for memory outside the heap does. */
  public static MemoryBudget defaultFor(Device device) {
    long heap = Runtime.getRuntime().maxMemory();
    return new MemoryBudget(
        device.isGpu() ? device.memoryBytes() / 4 : Math.max(768 << 20, heap / 4),
        Math.max(128 << 20, heap / 16));
  }

  /** How many batches are on the device at once. One kernel takes every core of a CPU. */
  static int lanes(Device device) {
    return device.isGpu() ? GPU_LANES : 1;
  }

  /** For a batch's inputs and results, and its images between steps. */
  long rowBytes(Device device) {
    return Math.min(
        device.maxBufferBytes() / 2,
        Math.min(deviceBytes / 24, device.isGpu() ? 1 << 30 : 64 << 20));
  }

  /** A CPU's batch may grow to this, so that every core has a large file to decode. */
  long mostRowBytes(Device device) {
    return device.isGpu()
        ? rowBytes(device)
        : Math.min(device.maxBufferBytes() / 2, Math.min(deviceBytes / 6, 2L << 30));
  }

  /** For a graph's tensors. A CPU gains little from those that outgrow its cache. */
  long arenaBytes(Device device) {
    return Math.min(
        device.maxBufferBytes() / 2,
        Math.min(deviceBytes / 12, device.isGpu() ? 2L << 30 : 64 << 20));
  }

  /** For all lanes, with room for workspaces and for buffers that are larger than was asked. */
  long pooledBytes(Device device) {
    return 3L * lanes(device) * (mostRowBytes(device) + arenaBytes(device)) / 2;
  }

  long modelBytes(Device device) {
    return deviceBytes - pooledBytes(device);
  }
}
