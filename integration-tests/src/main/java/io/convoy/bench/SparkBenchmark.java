package io.convoy.bench;

import io.convoy.runtime.Device;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Whole PySpark jobs, Convoy's and its peers', each in a fresh Spark with the same settings and
 * with no compiled programs cached. {@code spark_jobs.py} holds the jobs, and checks their results.
 */
record SparkBenchmark(Device device) {
  private record Job(String name, String precision, int rows, List<String> peers) {}

  private static final List<Job> ON_GPU =
      List.of(
          new Job("predict", "fp16", 49152, List.of("torch-gpu")),
          new Job("predict", "fp32", 49152, List.of("torch-gpu")),
          new Job("conv2d", "fp32", 49152, List.of("torch-gpu", "torch-cpu")),
          new Job("filter", "fp32", 16384, List.of("torch-gpu", "opencv")));
  private static final List<Job> ON_CPU =
      List.of(
          new Job("predict", "fp32", 256, List.of("torch-cpu", "onnxruntime")),
          new Job("conv2d", "fp32", 8192, List.of("torch-cpu")),
          new Job("filter", "fp32", 1024, List.of("opencv")));

  void run() throws IOException, InterruptedException {
    System.out.printf("Spark on %s: the first run in seconds, then rows/s%n", device);
    for (Job job : device.isGpu() ? ON_GPU : ON_CPU) {
      System.out.printf("%s, %s, %d rows%n", job.name, job.precision, job.rows);
      double[] ours = time(job, "convoy");
      System.out.printf(Locale.ROOT, "  %-12s %6.1f %8.1f%n", "convoy", ours[0], ours[1]);
      for (String peer : job.peers) {
        double[] theirs = time(job, peer);
        System.out.printf(
            Locale.ROOT,
            "  %-12s %6.1f %8.1f  ratios %.2f and %.2f%n",
            peer,
            theirs[0],
            theirs[1],
            theirs[0] / ours[0],
            ours[1] / theirs[1]);
      }
    }
    if (!device.isGpu()) {
      JavaJobBenchmark.run(ON_CPU.get(0).rows);
    }
  }

  private double[] time(Job job, String variant) throws IOException, InterruptedException {
    List<String> lines =
        Peer.run(
            "spark_jobs.py",
            List.of(
                job.name,
                variant,
                job.precision,
                Integer.toString(job.rows),
                Benchmarks.photos(),
                Benchmarks.folder().toString(),
                device.isGpu() ? "gpu" : "cpu"));
    return Arrays.stream(lines.get(lines.size() - 1).split(" "))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }
}
