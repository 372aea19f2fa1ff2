package io.convoy.spark.executor;

import static io.convoy.tensor.Checks.require;

import java.io.Serializable;
import java.util.function.Function;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;

/**
 * The {@code spark.convoy.*} settings. Those in this record belong to a query's session; the rest
 * are fixed when the application starts.
 */
public record Settings(long batchBytes, long maxPixels) implements Serializable {
  public static final String DEVICE = "spark.convoy.device";
  public static final String CACHE_DIR = "spark.convoy.cacheDir";
  public static final String TUNING_FILES = "spark.convoy.tuningFiles";
  public static final String BATCH_BYTES = "spark.convoy.batch.maxBytes";
  public static final String MAX_PIXELS = "spark.convoy.image.maxPixels";

  public static Settings ofSession() {
    return new Settings(
        read(BATCH_BYTES, "32m", JavaUtils::byteStringAsBytes, 1 << 27, "a size from 1 to 128m"),
        read(
            MAX_PIXELS, "250000000", Long::parseLong, 500_000_000, "a number from 1 to 500000000"));
  }

  private static long read(
      String key, String fallback, Function<String, Long> parser, long most, String expected) {
    String text = SQLConf.get().getConfString(key, fallback).strip();
    long value;
    try {
      value = parser.apply(text);
    } catch (NumberFormatException e) {
      value = 0;
    }
    require(value >= 1 && value <= most, "Invalid %s '%s': expected %s", key, text, expected);
    return value;
  }
}
