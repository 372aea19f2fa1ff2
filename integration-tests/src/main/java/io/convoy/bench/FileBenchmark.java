package io.convoy.bench;

import io.convoy.image.ImageDecoder;
import io.convoy.image.ImageEncoder;
import io.convoy.image.PixelOrder;
import io.convoy.image.Pixels;
import io.convoy.options.Options;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The host's codecs beside Pillow's and OpenCV's, in processor time on one thread. */
final class FileBenchmark {
  private static final long NANOS_PER_CASE = 2_000_000_000;

  private FileBenchmark() {}

  static void run() throws IOException {
    Path folder = Benchmarks.folder().resolve("files");
    Files.createDirectories(folder);
    ImageDecoder decoder = new ImageDecoder(Long.MAX_VALUE);
    System.out.println("| Work | File | Convoy, ms | Pillow | OpenCV |\n|---|---|---|---|---|");
    for (String line : Peer.run("files.py", List.of(Benchmarks.photos(), folder.toString()))) {
      String[] fields = line.split(" ", -1);
      byte[] file = Files.readAllBytes(folder.resolve(fields[1]));
      boolean decodes = fields[0].equals("decode");
      System.out.printf(
          Locale.ROOT,
          "| %s | %s | %.1f | %.1f | %.1f |%n",
          decodes ? "decode" : "encode " + fields[2],
          fields[1],
          millis(decodes ? () -> decoder.decode(file) : encoding(decoder.decode(file), fields[2])),
          Double.parseDouble(fields[3]),
          Double.parseDouble(fields[4]));
    }
  }

  /** From blue first, as Spark's images are. */
  private static Runnable encoding(Pixels image, String format) {
    Pixels bgr = new Pixels(image.height(), image.width(), PixelOrder.BGR, image.data());
    ImageEncoder encoder = ImageEncoder.of(Options.of(Map.of("format", format)));
    return () -> encoder.encode(bgr);
  }

  private static double millis(Runnable work) {
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    long best = Long.MAX_VALUE;
    for (long spent = 0; spent < NANOS_PER_CASE; ) {
      long start = clock.getCurrentThreadCpuTime();
      work.run();
      long nanos = clock.getCurrentThreadCpuTime() - start;
      best = Math.min(best, nanos);
      spent += nanos;
    }
    return best * 1e-6;
  }
}
