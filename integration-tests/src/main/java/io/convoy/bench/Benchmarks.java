package io.convoy.bench;

import io.convoy.runtime.Context;
import io.convoy.runtime.Device;
import io.convoy.runtime.Queue;
import java.io.IOException;
import java.util.List;

/** Runs the benchmarks named on the command line. */
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] names) throws IOException, InterruptedException {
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
          default ->
              throw new IllegalArgumentException(
                  "Unknown benchmark '" + name + "': expected layers, choices or networks");
        }
      }
    }
  }

  static double geometricMean(List<Double> values) {
    return Math.exp(values.stream().mapToDouble(Math::log).average().orElseThrow());
  }
}
