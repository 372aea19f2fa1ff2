package io.convoy.spark;

import io.convoy.spark.executor.DeviceNames;
import io.convoy.spark.executor.ExecutorEngine;
import io.convoy.spark.sql.ConvoyExtensions;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/**
 * Convoy's whole set-up: {@code spark.plugins=io.convoy.spark.ConvoyPlugin}. Neither half touches
 * OpenCL; an executor opens its device when a task first needs it.
 */
public final class ConvoyPlugin implements SparkPlugin {
  /** Spark calls this. */
  public ConvoyPlugin() {}

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Map<String, String> init(SparkContext spark, PluginContext context) {
        ConvoyExtensions.listIn(spark.conf());
        return ExecutorEngine.startupFiles(spark);
      }

      @Override
      public @Nullable Object receive(Object deviceName) {
        DeviceNames.learn((String) deviceName);
        return null;
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> startupFiles) {
        ExecutorEngine.start(context, startupFiles);
      }

      @Override
      public void shutdown() {
        ExecutorEngine.stop();
      }
    };
  }
}
