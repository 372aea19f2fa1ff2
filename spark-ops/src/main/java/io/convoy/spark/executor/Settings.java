package io.convoy.spark.executor;

import java.io.Serializable;
import java.util.function.ToLongFunction;
import org.apache.spark.network.util.JavaUtils;

/** The values of the {@link Setting}s that belong to a query's session. */
public record Settings(long batchBytes, long maxPixels) implements Serializable {
  public static final String DEVICE = "spark.convoy.device";
  public static final String KERNELS = "spark.convoy.kernels";
  public static final String CACHE_DIR = "spark.convoy.cacheDir";
  public static final String TUNING_FILES = "spark.convoy.tuningFiles";
  public static final String DEVICE_MEMORY = "spark.convoy.memory.device";
  public static final String PINNED_MEMORY = "spark.convoy.memory.pinned";
  public static final String BATCH_BYTES = "spark.convoy.batch.maxBytes";
  public static final String MAX_PIXELS = "spark.convoy.image.maxPixels";

  public static Settings ofSession() {
    return new Settings(
        read(Setting.BATCH_BYTES, JavaUtils::byteStringAsBytes, 1 << 27, "a size from 1 to 128m"),
        read(Setting.MAX_PIXELS, Long::parseLong, 500_000_000, "a number from 1 to 500000000"));
  }

  private static long read(
      Setting setting, ToLongFunction<String> parser, long most, String expected) {
    return setting.parse(setting.inSession(), parser, 1, most, expected);
  }
}
