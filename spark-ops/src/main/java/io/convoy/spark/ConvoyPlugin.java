package io.convoy.spark;

import io.convoy.spark.executor.ExecutorEngine;
import io.convoy.spark.sql.ConvoyExtensions;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/**
 * Convoy's whole set-up: {@code spark.plugins=io.convoy.spark.ConvoyPlugin}. Neither half touches
 * OpenCL; an executor opens its device when a task first needs it.
 */
public final class ConvoyPlugin implements SparkPlugin {
  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Map<String, String> init(SparkContext spark, PluginContext context) {
        ConvoyExtensions.listIn(spark.conf());
        return ExecutorEngine.startupFiles(spark);
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> startupFiles) {
        ExecutorEngine.start(startupFiles);
      }

      @Override
      public void shutdown() {
        ExecutorEngine.stop();
      }
    };
  }
}
