package io.convoy.spark.executor;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.metric.CustomMetric;

/**
 * Shows in the SQL tab which devices ran an operator. A metric carries only a number, so each
 * executor tells the driver the name of a device when it opens it.
 */
public final class DeviceNames implements CustomMetric {
  private static final Map<Long, String> NAMES = new ConcurrentHashMap<>();

  /** What a task reports. Never zero, which stands for no device. */
  public static long numberOf(String name) {
    return 1 + Integer.toUnsignedLong(name.hashCode());
  }

  public static void learn(String name) {
    NAMES.put(numberOf(name), name);
  }

  @Override
  public String name() {
    return "device";
  }

  @Override
  public String description() {
    return "device";
  }

  @Override
  public String aggregateTaskMetrics(long[] tasks) {
    return Arrays.stream(tasks)
        .filter(number -> number > 0)
        .distinct()
        .mapToObj(number -> NAMES.getOrDefault(number, "N/A"))
        .sorted()
        .collect(Collectors.joining(", "));
  }
}
