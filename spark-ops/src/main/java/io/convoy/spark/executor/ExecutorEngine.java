package io.convoy.spark.executor;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import io.convoy.engine.Engine;
import io.convoy.engine.MemoryBudget;
import io.convoy.kernels.Target;
import io.convoy.runtime.Context;
import io.convoy.runtime.Device;
import io.convoy.runtime.DeviceException;
import io.convoy.runtime.OpenCl;
import io.convoy.tuning.TuningFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This executor's engines: one for each device that its tasks use, made on first use. */
public final class ExecutorEngine {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorEngine.class);

  private static final Map<Device, Engine> ENGINES = new ConcurrentHashMap<>();
  private static final Map<TaskContext, Device> RUNNING = new ConcurrentHashMap<>();

  private static volatile Map<String, ResourceInformation> resources = Map.of();
  private static List<TuningFile> tuning = List.of();
  private static @Nullable PluginContext plugin;
  private static int contextsOpened;

  private ExecutorEngine() {}

  /** Reads and checks the tuning files on the driver, so that executors need no copy of them. */
  public static Map<String, String> startupFiles(SparkContext spark) {
    Setting.unknownIn(spark.conf()).forEach(key -> LOG.warn("Convoy has no setting {}", key));
    // A bad value is to fail now, and not in each task.
    budget(spark.conf(), new MemoryBudget(1, 1));
    Setting.portableIn(spark.conf());
    Map<String, String> files = new HashMap<>();
    for (String name : Setting.TUNING_FILES.in(spark.conf()).split(",", -1)) {
      if (!name.isBlank()) {
        files.put(
            name,
            new String(
                new HadoopFiles(spark.hadoopConfiguration()).read(name.strip()),
                StandardCharsets.UTF_8));
      }
    }
    parse(files);
    return files;
  }

  public static synchronized void start(PluginContext executor, Map<String, String> startupFiles) {
    tuning = parse(startupFiles);
    resources = Map.copyOf(executor.resources());
    plugin = executor;
    MetricRegistry gauges = executor.metricRegistry();
    gauges.register("deviceMemoryBytes", total(engine -> engine.context().allocatedBytes()));
    gauges.register("preparedModels", total(Engine::preparedModels));
    gauges.register("openDevices", total(engine -> 1));
  }

  /** The engine of the current task, which stays on one device until it ends. */
  public static Engine get() {
    TaskContext task = TaskContext.get();
    Device device = task == null ? null : RUNNING.get(task);
    return engineOn(device == null ? assign(task, TaskDevices.of(task, resources)) : device);
  }

  /** How many OpenCL contexts this process has opened for Spark. */
  public static synchronized int contextsOpened() {
    return contextsOpened;
  }

  public static synchronized void stop() {
    ENGINES.keySet().forEach(ExecutorEngine::drop);
  }

  private static Device assign(@Nullable TaskContext task, List<Device> allowed) {
    if (task == null) {
      return allowed.get(0);
    }
    Device device = takeLeastBusy(task, allowed);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> RUNNING.remove(task));
    return device;
  }

  private static synchronized Device takeLeastBusy(TaskContext task, List<Device> allowed) {
    Device device =
        Collections.min(
            allowed, Comparator.comparingInt(one -> Collections.frequency(RUNNING.values(), one)));
    RUNNING.put(task, device);
    return device;
  }

  /** A fault fails the tasks that meet it. Those that Spark retries get a new context. */
  private static synchronized Engine engineOn(Device device) {
    Engine engine = ENGINES.get(device);
    if (engine != null && engine.isBroken()) {
      LOG.warn("Convoy opens {} anew after a fault", device);
      drop(device);
    }
    return ENGINES.computeIfAbsent(device, ExecutorEngine::open);
  }

  private static void drop(Device device) {
    try {
      requireNonNull(ENGINES.remove(device)).close();
    } catch (DeviceException e) {
      LOG.warn("Convoy could not close {} cleanly: {}", device, e.getMessage());
    }
  }

  private static Engine open(Device device) {
    SparkConf conf = SparkEnv.get().conf();
    String cache = Setting.CACHE_DIR.in(conf);
    Path folder = cache.isEmpty() ? Context.defaultCacheFolder() : Path.of(cache);
    MemoryBudget budget = budget(conf, MemoryBudget.defaultFor(device));
    if (plugin != null) {
      try {
        plugin.send(device.name());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    Target target = Setting.portableIn(conf) ? Target.PORTABLE_GPU : device.targets().get(0);
    Engine engine = new Engine(new Context(device, target, folder), tuning, budget);
    contextsOpened++;
    LOG.info("Convoy opened device {}, {}", OpenCl.devices().indexOf(device), device);
    return engine;
  }

  private static MemoryBudget budget(SparkConf conf, MemoryBudget byDefault) {
    return new MemoryBudget(
        Setting.DEVICE_MEMORY.bytesIn(conf).orElse(byDefault.deviceBytes()),
        Setting.PINNED_MEMORY.bytesIn(conf).orElse(byDefault.pinnedBytes()));
  }

  private static Gauge<Long> total(ToLongFunction<Engine> figure) {
    return () -> ENGINES.values().stream().mapToLong(figure).sum();
  }

  private static List<TuningFile> parse(Map<String, String> files) {
    return new TreeMap<>(files)
        .entrySet().stream().map(file -> TuningFile.parse(file.getValue(), file.getKey())).toList();
  }
}
