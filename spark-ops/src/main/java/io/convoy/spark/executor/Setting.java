package io.convoy.spark.executor;

import static io.convoy.tensor.Checks.require;

import io.convoy.options.Options;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.apache.spark.SparkConf;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;

/** Every {@code spark.convoy.*} setting. The manual's table is generated from this list. */
public enum Setting {
  DEVICE(
      Settings.DEVICE,
      "auto",
      Scope.APPLICATION,
      "`auto` (GPUs before a CPU), `gpu`, `cpu`, a number from `bin/convoy devices`, or part of a name"),
  KERNELS(
      Settings.KERNELS,
      "auto",
      Scope.APPLICATION,
      "`auto` (the device's fastest), or `portable`: plain OpenCL C for any GPU, should a driver reject the others"),
  CACHE_DIR(
      Settings.CACHE_DIR,
      "",
      Scope.APPLICATION,
      "Compiled programs; by default `convoy` in `XDG_CACHE_HOME` or `~/.cache`. Not used if other users can reach it"),
  TUNING_FILES(
      Settings.TUNING_FILES,
      "",
      Scope.APPLICATION,
      "Comma-separated files from `bin/convoy tune`, read on the driver"),
  DEVICE_MEMORY(
      Settings.DEVICE_MEMORY,
      "",
      Scope.APPLICATION,
      "What an executor keeps within on each device, such as `8g`; by default a quarter of a GPU, and on a CPU `768m` or a quarter of the heap if that is more"),
  PINNED_MEMORY(
      Settings.PINNED_MEMORY,
      "",
      Scope.APPLICATION,
      "Host memory outside the heap for each device's waiting rows; by default `128m` or a sixteenth of the heap if that is more"),
  BATCH_BYTES(
      Settings.BATCH_BYTES,
      "32m",
      Scope.SESSION,
      "Inputs and results in one batch, up to `128m`. A task holds two batches, off the heap"),
  MAX_PIXELS(
      Settings.MAX_PIXELS,
      "250000000",
      Scope.SESSION,
      "Larger images are refused before they are decoded");

  enum Scope {
    APPLICATION,
    SESSION
  }

  final String key;
  final String byDefault;
  final Scope scope;
  final String meaning;

  Setting(String key, String byDefault, Scope scope, String meaning) {
    this.key = key;
    this.byDefault = byDefault;
    this.scope = scope;
    this.meaning = meaning;
  }

  /** Keys under {@code spark.convoy.} that name no setting. */
  static List<String> unknownIn(SparkConf conf) {
    return Arrays.stream(conf.getAllWithPrefix("spark.convoy."))
        .map(entry -> "spark.convoy." + entry._1())
        .filter(key -> Arrays.stream(values()).noneMatch(setting -> setting.key.equals(key)))
        .toList();
  }

  public String in(SparkConf conf) {
    return conf.get(key, byDefault);
  }

  String inSession() {
    return SQLConf.get().getConfString(key, byDefault);
  }

  /** Empty if it is left to its default. */
  Optional<Long> bytesIn(SparkConf conf) {
    return Optional.of(in(conf))
        .filter(text -> !text.isBlank())
        .map(text ->
            parse(
                text,
                JavaUtils::byteStringAsBytes,
                1 << 20,
                Long.MAX_VALUE,
                "a size of 1m or more"));
  }

  private enum Kernels {
    AUTO,
    PORTABLE
  }

  static boolean portableIn(SparkConf conf) {
    return Options.of(Map.of(KERNELS.key, KERNELS.in(conf))).choice(KERNELS.key, Kernels.AUTO)
        == Kernels.PORTABLE;
  }

  long parse(String text, ToLongFunction<String> parser, long least, long most, String expected) {
    long value;
    try {
      value = parser.applyAsLong(text.strip());
    } catch (IllegalArgumentException e) {
      value = least - 1;
    }
    require(
        value >= least && value <= most,
        "Invalid %s '%s': expected %s",
        key,
        text.strip(),
        expected);
    return value;
  }
}
