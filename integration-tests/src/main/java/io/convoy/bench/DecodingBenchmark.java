package io.convoy.bench;

import static io.convoy.tensor.Checks.require;

import io.convoy.engine.Batch;
import io.convoy.engine.Engine;
import io.convoy.engine.RowPart;
import io.convoy.graph.Embedding;
import io.convoy.graph.Graph;
import io.convoy.image.ImageDecoder;
import io.convoy.options.Options;
import io.convoy.options.PreprocessOption;
import io.convoy.runtime.Context;
import io.convoy.runtime.Device;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * JPEG bytes on the heap to normalised 224x224 tensors on the device, without Spark, beside
 * torchvision. Only each tensor's channel means come back, which are checked against Pillow's.
 */
record DecodingBenchmark(Device device) {
  private static final List<String> SETS = List.of("photos", "4-2-0", "12-megapixel");
  private static final int THREADS = 8;
  private static final double SECONDS = 1.5;
  private static final ImageDecoder DECODER = new ImageDecoder(Long.MAX_VALUE);
  private static final Graph GRAPH =
      new Graph(
          PreprocessOption.parse("imagenet", Options::readLocal).orElseThrow(),
          List.of(new Embedding(true, false, Layout.CHW)));

  void run() throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                device.isGpu() ? "cuda" : "cpu",
                Benchmarks.photos(),
                Benchmarks.folder().toString()));
    arguments.addAll(SETS);
    Iterator<String> peer = Peer.run("decoding.py", arguments).iterator();
    System.out.printf("%s against %s, images/s%n", device, peer.next());
    try (Engine engine = new Engine(new Context(device, Context.defaultCacheFolder()), List.of())) {
      for (String set : SETS) {
        Tensor means = Npy.read(Files.readAllBytes(Benchmarks.folder().resolve(set + ".npy")));
        List<byte[]> files = new ArrayList<>();
        for (int i = 0; i < means.shape().extent(0); i++) {
          files.add(Files.readAllBytes(Benchmarks.folder().resolve(set).resolve(i + ".jpg")));
        }
        rate(engine, files, means);
        double ours = rate(engine, files, means);
        double[] theirs =
            Arrays.stream(peer.next().split(" ")).mapToDouble(Double::parseDouble).toArray();
        System.out.printf(
            Locale.ROOT,
            "  %-14s %8.0f %8.0f %6.1f  (the peer's decoding alone: %.0f)%n",
            set,
            ours,
            theirs[0],
            ours / theirs[0],
            theirs[1]);
      }
    }
  }

  private static double rate(Engine engine, List<byte[]> files, Tensor means) {
    long start = System.nanoTime();
    List<CompletableFuture<Integer>> threads =
        Stream.generate(() ->
                CompletableFuture.supplyAsync(
                    () -> feed(engine, files, means, start), work -> new Thread(work).start()))
            .limit(THREADS)
            .toList();
    return threads.stream().mapToInt(CompletableFuture::join).sum()
        / (1e-9 * (System.nanoTime() - start));
  }

  /** Returns the number of images. */
  private static int feed(Engine engine, List<byte[]> files, Tensor means, long start) {
    int done = 0;
    try (Batch batch = engine.newBatch("decoding", () -> GRAPH)) {
      batch.limitTo(32 << 20);
      while (System.nanoTime() - start < 1e9 * SECONDS) {
        batch.clear();
        int rows = 0;
        do {
          batch.add(
              List.of(new RowPart.OfFile(files.get((done + rows++) % files.size()), DECODER)));
        } while (batch.hasRoom());
        batch.start();
        for (int row = 0; row < rows; row++, done++) {
          double actual = batch.results(row).get(0).data().getFloat(0);
          double expected = means.get(done % files.size() * 3);
          require(
              Math.abs(actual - expected) < 1e-5,
              "An image's mean is %s, not %s",
              actual,
              expected);
        }
      }
    }
    return done;
  }
}
