package io.convoy.bench;

import io.convoy.runtime.Device;
import java.io.IOException;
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
          new Job("large", "fp32", 64, List.of("onnxruntime")),
          new Job("conv2d", "fp32", 8192, List.of("torch-cpu")),
          new Job("filter", "fp32", 1024, List.of("opencv")));

  private static final int CPU_TURNS = 7;

  private record Result(double firstSeconds, double rate) {}

  void run() throws Exception {
    System.out.printf("Spark on %s: the first run in seconds, then rows/s%n", device);
    for (Job job : device.isGpu() ? ON_GPU : ON_CPU) {
      System.out.printf("%s, %s, %d rows%n", job.name, job.precision, job.rows);
      if (device.isGpu()) {
        oneAfterAnother(job);
      } else {
        inTurns(job);
      }
    }
    if (!device.isGpu()) {
      JavaJobBenchmark.run(ON_CPU.get(0).rows);
    }
  }

  /** A peer's workers may need all of the GPU's memory. */
  private void oneAfterAnother(Job job) throws IOException {
    Result ours = alone(job, "convoy");
    for (String peer : job.peers) {
      report(ours, peer, alone(job, peer));
    }
  }

  private Result alone(Job job, String variant) throws IOException {
    try (Peer spark = start(job, variant)) {
      double first = seconds(spark);
      double second = seconds(spark);
      return new Result(first, job.rows / Math.min(second, seconds(spark)));
    }
  }

  private void inTurns(Job job) throws Exception {
    try (Peer ours = start(job, "convoy")) {
      double ourFirst = seconds(ours);
      for (String peer : job.peers) {
        try (Peer theirs = start(job, peer)) {
          double theirFirst = seconds(theirs);
          Rates rates =
              Rates.inTurns(
                  CPU_TURNS, () -> new Rates(job.rows / seconds(ours), job.rows / seconds(theirs)));
          report(new Result(ourFirst, rates.ours()), peer, new Result(theirFirst, rates.theirs()));
        }
      }
    }
  }

  private static void report(Result ours, String peer, Result theirs) {
    System.out.printf(
        Locale.ROOT,
        "  convoy %5.1f %8.1f  %-12s %5.1f %8.1f  ratios %.2f and %.2f%n",
        ours.firstSeconds,
        ours.rate,
        peer,
        theirs.firstSeconds,
        theirs.rate,
        theirs.firstSeconds / ours.firstSeconds,
        ours.rate / theirs.rate);
  }

  /** Runs the job once. */
  private static double seconds(Peer spark) throws IOException {
    return spark.ask("seconds ");
  }

  private Peer start(Job job, String variant) throws IOException {
    return new Peer(
        "spark_jobs.py",
        List.of(
            job.name,
            variant,
            job.precision,
            Integer.toString(job.rows),
            Benchmarks.photos(),
            Benchmarks.folder().toString(),
            device.isGpu() ? "gpu" : "cpu"));
  }
}
