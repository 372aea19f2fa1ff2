package io.convoy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.graph.RowFormat;
import io.convoy.graph.image.Recolour;
import io.convoy.image.BaselineJpeg;
import io.convoy.image.ImageDecoder;
import io.convoy.image.PixelOrder;
import io.convoy.image.Pixels;
import io.convoy.kernels.Target;
import io.convoy.runtime.Context;
import io.convoy.tensor.BadInputException;
import io.convoy.testing.Devices;
import io.convoy.testing.Fuzzer;
import io.convoy.testing.OutsideData;
import io.convoy.testing.Pictures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The devices' JPEG decoders against libjpeg on the host. */
public class DeviceJpegTest {
  private static final ImageDecoder HOST = new ImageDecoder(4_000_000);
  private static final int[][] SAMPLINGS = {{1, 1}, {2, 1}, {2, 2}};

  /** A CPU runs its own decoder, and the GPUs' as a portable GPU. */
  static List<Target> targets() {
    List<Target> all = Devices.targets();
    return all.get(0).isCpu() ? all : all.subList(0, 1);
  }

  @ParameterizedTest
  @MethodSource("targets")
  void generatedFilesOfMixedSizesShareABatch(Target target) throws IOException {
    Random random = new Random(1);
    List<byte[]> files = new ArrayList<>();
    for (int i = 0; i < 160; i++) {
      files.add(generate(random, i < 100 ? 40 : i < 145 ? 300 : 1100));
    }
    assertThat(compare(target, files)).isZero();
  }

  @ParameterizedTest
  @MethodSource("targets")
  void longStreamsSpanManyWorkGroups(Target target) throws IOException {
    Random random = new Random(2);
    Pixels noisy = Pictures.draw(random, 700, 901, PixelOrder.BGR, 60);
    Pixels flat = new Pixels(1500, 2500, PixelOrder.BGR, new byte[1500 * 2500 * 3]);
    Arrays.fill(flat.data(), (byte) 200);
    List<byte[]> files = new ArrayList<>();
    for (int[] sampling : SAMPLINGS) {
      files.add(new Pictures.Jpeg(0.95f, sampling[0], sampling[1], 0, true).of(noisy));
      files.add(new Pictures.Jpeg(0.9f, sampling[0], sampling[1], 57, false).of(noisy));
      // Its bits repeat, so a decoder that starts out of step can stay so.
      files.add(new Pictures.Jpeg(0.9f, sampling[0], sampling[1], 0, false).of(flat));
    }
    assertThat(compare(target, files)).isZero();
  }

  /** Noise at the highest quality has no end-of-block codes to fall into step on. */
  @ParameterizedTest
  @MethodSource("targets")
  void aStreamThatStaysOutOfStepIsTooSlowForAGpu(Target target) throws IOException {
    Pixels noisy = Pictures.draw(new Random(2), 700, 901, PixelOrder.BGR, 60);
    assertThat(compare(target, List.of(new Pictures.Jpeg(1, 2, 2, 0, true).of(noisy))))
        .isEqualTo(target.isCpu() ? 0 : 1);
  }

  @ParameterizedTest
  @MethodSource("targets")
  void photosDecodeOnTheDevice(Target target) throws IOException {
    List<byte[]> photos = filesIn(OutsideData.path("photos"));
    assertThat(photos.stream().filter(DeviceJpegTest::isBaseline).count()).isGreaterThan(90);
    assertThat(compare(target, photos)).isZero();
  }

  @ParameterizedTest
  @MethodSource("targets")
  void everyOutsideJpegGivesWhatTheHostGives(Target target) throws IOException {
    List<byte[]> files = filesIn(OutsideData.path("image-forms"));
    assertThat(files.stream().filter(DeviceJpegTest::isBaseline).count()).isGreaterThan(20);
    compare(target, files);
  }

  @ParameterizedTest
  @MethodSource("targets")
  void damagedFilesGiveWhatTheHostGivesAndSpareTheirNeighbours(Target target) throws IOException {
    assertThat(fuzz(target, 3, 1500, 90)).isBetween(300, 1300);
  }

  @Test
  void aCpusBatchGrowsToALargeFileForEveryCore() throws IOException {
    Pixels image = Pictures.draw(new Random(5), 600, 800, PixelOrder.BGR, 0);
    byte[] file = new Pictures.Jpeg(0.8f, 2, 2, 0, false).of(image);
    Context context = new Context(Devices.device(), Context.defaultCacheFolder());
    int cores = context.target().isCpu() ? context.device().computeUnits() : 1;
    // A file takes about 2.3 MB, and a batch gets 0.75 MB for each core unless it must grow.
    try (Engine engine =
            new Engine(context, List.of(), new MemoryBudget(18_000_000L * cores, 1L << 32));
        Batch batch = engine.newBatch("decode", () -> new Recolour(Recolour.Mode.BLUE_FIRST))) {
      int rows;
      do {
        rows = lend(file, batch) + 1;
      } while (batch.hasRoom());
      batch.start();
      assertThat(rows).isEqualTo(cores);
      assertThat(batch.results(rows - 1)).containsExactly(resultOf(HOST.decode(file)));
      assertThat(batch.timing().device()).as("the device decoded").isPositive();
    }
  }

  @Test
  void damagedHeadersAreRefusedOrPassedOn() throws IOException {
    Random random = new Random(4);
    int accepted = 0;
    for (int i = 0; i < 20; i++) {
      byte[] whole = generate(random, 20);
      for (int round = 0; round < 1000; round++) {
        accepted += isBaseline(Fuzzer.damage(random, whole)) ? 1 : 0;
      }
    }
    assertThat(accepted).isBetween(1000, 19_000);
  }

  /** Returns how many of the files the device handed back. */
  public static int fuzz(Target target, int seed, int count, int mostSide) throws IOException {
    Random random = new Random(seed);
    List<byte[]> files = new ArrayList<>();
    byte[] whole = {};
    for (int i = 0; i < count; i++) {
      whole = i % 10 == 0 ? generate(random, mostSide) : whole;
      files.add(i % 10 == 0 ? whole : damage(whole, random));
    }
    return compare(target, files);
  }

  private static byte[] generate(Random random, int mostSide) throws IOException {
    int[] sampling = SAMPLINGS[random.nextInt(3)];
    Pixels image =
        Pictures.draw(
            random,
            1 + random.nextInt(mostSide),
            5 + random.nextInt(mostSide),
            random.nextInt(5) == 0 ? PixelOrder.GREY : PixelOrder.BGR,
            random.nextInt(4) * 20);
    Pictures.Jpeg settings =
        new Pictures.Jpeg(
            (1 + random.nextInt(20)) / 20f,
            sampling[0],
            sampling[1],
            random.nextBoolean() ? 0 : 1 + random.nextInt(12),
            random.nextBoolean());
    byte[] file = Pictures.turned(settings.of(image), 1 + random.nextInt(8));
    assertThat(isBaseline(file)).isTrue();
    if (random.nextInt(4) > 0) {
      return file;
    }
    // Cameras append thumbnails and videos.
    byte[] longer = Arrays.copyOf(file, 2 * file.length);
    System.arraycopy(file, 0, longer, file.length, file.length);
    return longer;
  }

  private static byte[] damage(byte[] whole, Random random) {
    byte[] file = whole.clone();
    int scanStart =
        BaselineJpeg.parse(ByteBuffer.wrap(whole), Long.MAX_VALUE).orElseThrow().scanStart();
    int at =
        random.nextInt(4) == 0
            ? 2 + random.nextInt(scanStart - 2)
            : scanStart + random.nextInt(file.length - scanStart - 1);
    switch (random.nextInt(6)) {
      case 0 -> file = Arrays.copyOf(file, at);
      case 1 ->
          Arrays.fill(
              file,
              at,
              Math.min(file.length - 2, at + random.nextInt(50)),
              (byte) random.nextInt(256));
      case 2 -> System.arraycopy(whole, at + 1, file, at, file.length - at - 1);
      case 3 -> ByteBuffer.wrap(file).putChar(at, (char) (0xFFD0 + random.nextInt(10)));
      default -> file[at] ^= (byte) (1 << random.nextInt(8));
    }
    return file;
  }

  /** Returns how many of the files the device handed back. */
  private static int compare(Target target, List<byte[]> files) {
    try (Engine engine =
            new Engine(
                new Context(Devices.device(), target, Context.defaultCacheFolder()), List.of());
        Batch batch = engine.newBatch("decode", () -> new Recolour(Recolour.Mode.BLUE_FIRST))) {
      List<Object> rows = files.stream().map(file -> outcome(() -> lend(file, batch))).toList();
      batch.start();
      for (int i = 0; i < files.size(); i++) {
        byte[] file = files.get(i);
        Object actual =
            rows.get(i) instanceof Integer row
                ? outcome(() -> batch.results(row).get(0))
                : rows.get(i);
        assertThat(actual).as("file %d", i).isEqualTo(outcome(() -> resultOf(HOST.decode(file))));
      }
      return batch.reruns();
    }
  }

  /** As Spark's columns do: amid other bytes, which are overwritten once the row has been added. */
  private static int lend(byte[] file, Batch batch) {
    ByteBuffer column = ByteBuffer.allocate(file.length + 7).put(3, file);
    int row = batch.add(List.of(new RowPart.OfFile(column.slice(3, file.length), HOST)));
    Arrays.fill(column.array(), (byte) 1);
    return row;
  }

  private static Batch.Result resultOf(Pixels image) {
    return new Batch.Result(
        new RowFormat.OfImage(
            image.height(), image.width(), PixelOrder.blueFirst(image.order().bytes())),
        ByteBuffer.wrap(Pictures.blueFirst(image)));
  }

  private static Object outcome(Supplier<Object> attempt) {
    try {
      return attempt.get();
    } catch (BadInputException e) {
      return e.getMessage();
    }
  }

  private static boolean isBaseline(byte[] file) {
    return outcome(() -> BaselineJpeg.parse(ByteBuffer.wrap(file), HOST.maxPixels()).isPresent())
        .equals(true);
  }

  private static List<byte[]> filesIn(Path folder) throws IOException {
    List<byte[]> files = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(folder, java.nio.file.FileVisitOption.FOLLOW_LINKS)) {
      for (Path path :
          paths.filter(each -> each.toString().matches("(?i).*\\.jpe?g")).sorted().toList()) {
        files.add(Files.readAllBytes(path));
      }
    }
    return files;
  }
}
