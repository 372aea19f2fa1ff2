package io.convoy.bench;

import io.convoy.runtime.Device;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.FileUtil;

/** What a small job adds to a new Spark's own start. {@code ten_photos.py} holds the job. */
record StartBenchmark(Device device) {
  private static final int TURNS = 5;

  private record Launch(double sparkSeconds, double addedSeconds) {}

  void run() throws IOException {
    System.out.printf("Ten photos on %s: Spark's own seconds, and those added%n", device);
    String peer = device.isGpu() ? "torch-gpu" : "onnxruntime";
    File cache = Files.createTempDirectory("convoy-programs").toFile();
    try {
      report("convoy, compiling", List.of(launch("convoy", cache)));
      List<Launch> ours = new ArrayList<>();
      List<Launch> theirs = new ArrayList<>();
      while (ours.size() < TURNS) {
        ours.add(launch("convoy", cache));
        theirs.add(launch(peer, cache));
      }
      report("convoy", ours);
      report(peer, theirs);
    } finally {
      FileUtil.fullyDelete(cache);
    }
  }

  private Launch launch(String variant, File cache) throws IOException {
    List<String> lines =
        Peer.run(
            "ten_photos.py",
            List.of(
                variant,
                Benchmarks.photos(),
                Benchmarks.folder().toString(),
                device.isGpu() ? "gpu" : "cpu",
                cache.toString()));
    String[] seconds = lines.get(lines.size() - 1).split(" ", -1);
    return new Launch(Double.parseDouble(seconds[0]), Double.parseDouble(seconds[1]));
  }

  /** The median launch, then the range. */
  private static void report(String name, List<Launch> launches) {
    List<Launch> sorted =
        launches.stream().sorted(Comparator.comparingDouble(Launch::addedSeconds)).toList();
    Launch median = sorted.get(sorted.size() / 2);
    System.out.printf(
        Locale.ROOT,
        "  %-18s %5.1f %6.2f  (%.2f to %.2f)%n",
        name,
        median.sparkSeconds,
        median.addedSeconds,
        sorted.get(0).addedSeconds,
        sorted.get(sorted.size() - 1).addedSeconds);
  }
}
