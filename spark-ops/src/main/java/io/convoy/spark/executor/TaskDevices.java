package io.convoy.spark.executor;

import io.convoy.runtime.Device;
import io.convoy.spark.plan.Seqs;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.storage.BlockManagerId;
import org.jspecify.annotations.Nullable;

/** Which devices a task may use. */
final class TaskDevices {
  private static final String GPU = "gpu";

  private TaskDevices() {}

  /** Those that Spark gave the task or its executor, or else the executor's share of its host's. */
  static List<Device> of(
      @Nullable TaskContext task, Map<String, ResourceInformation> executorResources) {
    String choice = Setting.DEVICE.in(SparkEnv.get().conf());
    List<Device> devices = Device.matching(choice);
    ResourceInformation given = task == null ? null : task.resourcesJMap().get(GPU);
    given = given == null ? executorResources.get(GPU) : given;
    boolean named = devices.size() == 1 && !choice.strip().matches("(?i)auto|gpu");
    if (given != null && given.addresses().length > 0 && !named) {
      DeviceAddresses addresses = DeviceAddresses.of(devices);
      return Arrays.stream(given.addresses()).map(addresses::find).map(devices::get).toList();
    }
    // A lesser device beside the best would hold a stage up, and round differently.
    String model = devices.get(0).model();
    List<Device> alike = devices.stream().filter(device -> device.model().equals(model)).toList();
    return alike.size() == 1 ? alike : shareOfHost(alike);
  }

  /** Deals out devices so that each has an executor, and each executor one. */
  static <T> List<T> share(List<T> devices, int rank, int executors) {
    int hands = Math.min(executors, devices.size());
    return IntStream.range(0, devices.size())
        .filter(i -> i % hands == rank % hands)
        .mapToObj(devices::get)
        .toList();
  }

  private static List<Device> shareOfHost(List<Device> devices) {
    BlockManagerId own = SparkEnv.get().blockManager().blockManagerId();
    List<String> neighbours =
        Seqs.toList(SparkEnv.get().blockManager().master().getPeers(own)).stream()
            .filter(peer -> peer.host().equals(own.host()))
            .map(BlockManagerId::executorId)
            .toList();
    long rank = neighbours.stream().filter(id -> id.compareTo(own.executorId()) < 0).count();
    return share(devices, (int) rank, neighbours.size() + 1);
  }
}
