package io.convoy.bench;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import io.convoy.runtime.Context;
import io.convoy.runtime.Device;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Tensor;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Runs the benchmarks named on the command line. */
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] names) throws Exception {
    try (Context context =
            new Context(
                Device.choose(System.getProperty("convoy.device", "auto")),
                Context.defaultCacheFolder());
        Queue queue = context.newQueue()) {
      for (String name : names) {
        switch (name) {
          case "layers" -> new LayerBenchmark(queue).run();
          case "choices" -> new ChoiceBenchmark(queue).run();
          case "networks" -> new NetworkBenchmark(queue.context()).run();
          case "decoding" -> new DecodingBenchmark(queue.context().device()).run();
          case "spark" -> new SparkBenchmark(queue.context().device()).run();
          case "start" -> new StartBenchmark(queue.context().device()).run();
          case "files" -> FileBenchmark.run();
          case "wide" -> WideBenchmark.run();
          default ->
              throw new IllegalArgumentException(
                  "Unknown benchmark '"
                      + name
                      + "': expected layers, choices, networks, decoding, spark, start, files or wide");
        }
      }
    }
  }

  /** Where the peers leave models and data. */
  static Path folder() {
    return Path.of(System.getProperty("convoy.home", "."), "target", "benchmark");
  }

  /** A folder of JPEG photos. */
  static String photos() {
    String folder = System.getProperty("convoy.photos");
    require(folder != null, "Missing photos: add -Dconvoy.photos=FOLDER to CONVOY_JAVA_OPTS");
    return requireNonNull(folder);
  }

  /** Relative L2. */
  static double error(FloatBuffer actual, Tensor expected) {
    double difference =
        IntStream.range(0, expected.size())
            .mapToDouble(i -> Math.pow(actual.get(i) - expected.get(i), 2))
            .sum();
    return Math.sqrt(difference / expected.values().map(value -> value * value).sum());
  }

  static double geometricMean(List<Double> values) {
    return Math.exp(values.stream().mapToDouble(Math::log).average().orElseThrow());
  }
}
