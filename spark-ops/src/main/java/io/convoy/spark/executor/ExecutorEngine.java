package io.convoy.spark.executor;

import io.convoy.engine.Engine;
import io.convoy.runtime.Context;
import io.convoy.runtime.Device;
import io.convoy.tuning.TuningFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one engine of this executor, made on first use. */
public final class ExecutorEngine {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorEngine.class);

  private static List<TuningFile> tuning = List.of();
  private static @Nullable Engine engine;
  private static int contextsOpened;

  private ExecutorEngine() {}

  /** Reads and checks the tuning files on the driver, so that executors need no copy of them. */
  public static Map<String, String> startupFiles(SparkContext spark) {
    Map<String, String> files = new HashMap<>();
    for (String name : spark.conf().get(Settings.TUNING_FILES, "").split(",", -1)) {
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

  public static synchronized void start(Map<String, String> startupFiles) {
    tuning = parse(startupFiles);
  }

  public static synchronized Engine get() {
    if (engine == null) {
      SparkConf conf = SparkEnv.get().conf();
      Device device = Device.choose(conf.get(Settings.DEVICE, "auto"));
      Path cache = Path.of(conf.get(Settings.CACHE_DIR, Context.defaultCacheFolder().toString()));
      engine = new Engine(new Context(device, cache), tuning);
      contextsOpened++;
      LOG.info("Convoy opened {}", device);
    }
    return engine;
  }

  /** How many OpenCL contexts this process has opened for Spark. */
  public static synchronized int contextsOpened() {
    return contextsOpened;
  }

  public static synchronized void stop() {
    if (engine != null) {
      engine.close();
      engine = null;
    }
  }

  private static List<TuningFile> parse(Map<String, String> files) {
    return new TreeMap<>(files)
        .entrySet().stream().map(file -> TuningFile.parse(file.getValue(), file.getKey())).toList();
  }
}
