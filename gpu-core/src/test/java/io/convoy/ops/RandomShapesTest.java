package io.convoy.ops;

import io.convoy.kernels.Target;
import io.convoy.testing.Devices;
import io.convoy.testing.Reference;
import io.convoy.tuning.Candidates;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Seeded shapes whose sizes fall just below, on and just above the edges of tiles. */
@Execution(ExecutionMode.CONCURRENT)
class RandomShapesTest {
  private static final int[] CHANNELS = {
    1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129
  };
  private static final int[][] IMAGES = {
    {1, 1}, {1, 5}, {2, 3}, {7, 9}, {8, 8}, {5, 13}, {5, 19}, {8, 12}, {1, 127}, {16, 8}, {3, 43},
    {15, 17}
  };
  private static final int[][] WINOGRAD_KERNELS = {
    {3, 3}, {5, 5}, {1, 3}, {3, 1}, {1, 5}, {5, 1}, {1, 7}, {7, 1}
  };

  // Kernel, image, then channels. Lines run from shorter than a window to too long for a halo.
  private static final int[][] CENTRED = {
    {3, 3, 7, 7, 192}, {3, 3, 1, 1, 128}, {3, 3, 5, 61, 128}, {3, 3, 3, 150, 64},
    {5, 5, 9, 2, 64}, {1, 7, 11, 13, 128}, {3, 1, 17, 8, 64}, {3, 3, 2, 500, 64},
    {3, 3, 6, 11, 96}
  };

  @TestFactory
  Stream<DynamicTest> anyConvolution() {
    return cases(0, 60, RandomShapesTest::anyCase, Devices.targets(), ConvCase.EACH_ALGORITHM);
  }

  @TestFactory
  Stream<DynamicTest> everyWinogradForm() {
    return cases(
        0,
        2 * WINOGRAD_KERNELS.length,
        RandomShapesTest::winogradCase,
        Devices.targets(),
        ConvCase.EACH_ALGORITHM);
  }

  /** Groups that are sets of their own, that merge into a few, and that merge into one. */
  @TestFactory
  Stream<DynamicTest> winogradInGroups() {
    List<Reference> layers =
        List.of(
            Reference.square(48, 144, 3, 1, 1).grouped(3),
            Reference.square(80, 48, 5, 1, 2).grouped(2),
            Reference.square(64, 64, 3, 1, 0).grouped(16),
            Reference.square(56, 56, 3, 1, 1).grouped(7),
            Reference.square(15, 21, 3, 1, 2).grouped(3),
            Reference.square(4, 2, 3, 1, 1).grouped(2));
    return cases(
        0,
        layers.size(),
        seed -> new ConvCase(layers.get(seed), 3, 9, 11, seed),
        Devices.targets(),
        ConvCase.EACH_ALGORITHM);
  }

  @TestFactory
  Stream<DynamicTest> depthwise3x3AtEachStride() {
    return cases(0, 9, RandomShapesTest::depthwiseCase, Devices.targets(), ConvCase.EACH_ALGORITHM);
  }

  @Tag("slow")
  @TestFactory
  Stream<DynamicTest> everyTileThatTheTunerTries() {
    List<Target> targets = Devices.device().targets();
    ConvCase.Selection all =
        (problem, target) -> Candidates.of(problem.withRectified(true), target);
    return Stream.of(
            cases(1000, 24, RandomShapesTest::anyCase, targets, all),
            cases(0, 1, RandomShapesTest::winogradCase, targets, all),
            cases(0, CENTRED.length, RandomShapesTest::centredCase, targets, all),
            cases(0, 2, RandomShapesTest::depthwiseCase, targets, all))
        .flatMap(tests -> tests);
  }

  @TestFactory
  Stream<DynamicTest> longSumsStayWithinTolerance() {
    List<Reference> layers =
        List.of(
            Reference.square(512, 40, 7, 1, 0),
            Reference.square(2048, 40, 3, 1, 1),
            Reference.square(1024, 40, 5, 1, 2));
    return cases(
        0,
        layers.size(),
        seed -> new ConvCase(layers.get(seed), 2, 8, 8, seed),
        Devices.targets(),
        ConvCase.EACH_ALGORITHM);
  }

  private static Stream<DynamicTest> cases(
      int first,
      int count,
      IntFunction<ConvCase> draw,
      List<Target> targets,
      ConvCase.Selection selection) {
    return IntStream.range(first, first + count)
        .mapToObj(draw)
        .map(conv ->
            DynamicTest.dynamicTest(
                conv.toString(),
                () -> {
                  conv.checkFloats(targets, selection);
                  conv.checkIntegers(targets, selection, conv.seed() % 4 == 0 ? "onnx" : "tflite");
                }));
  }

  private static ConvCase anyCase(int seed) {
    Random random = new Random(seed * 7919L);
    while (true) {
      int groups = random.nextInt(3) > 0 ? 1 : 2 + random.nextInt(7);
      int limit = groups == 1 ? CHANNELS.length : 12;
      int[] image = IMAGES[random.nextInt(IMAGES.length)];
      boolean pointwise = seed % 6 == 0;
      Reference reference =
          new Reference(
              groups * CHANNELS[random.nextInt(limit)],
              groups * CHANNELS[random.nextInt(limit)],
              groups,
              random.ints(2, 1, pointwise ? 2 : 6).toArray(),
              random.ints(2, 1, pointwise ? 2 : 4).toArray(),
              random.ints(2, 1, 3).toArray(),
              random.ints(4, 0, pointwise ? 1 : 4).toArray(),
              seed % 5 == 4);
      int height = reference.outputSize(0, image[0]);
      int width = reference.outputSize(1, image[1]);
      // The relative error of a handful of values is not a stable measure.
      if (height > 0 && width > 0 && height * width * reference.outputs() >= 32) {
        return new ConvCase(reference, 1 + random.nextInt(3), image[0], image[1], seed);
      }
    }
  }

  private static ConvCase winogradCase(int seed) {
    Random random = new Random(seed * 7919L);
    int[] ones = {1, 1};
    Reference reference =
        new Reference(
            5 + random.nextInt(130),
            5 + random.nextInt(130),
            1,
            WINOGRAD_KERNELS[seed % WINOGRAD_KERNELS.length],
            ones,
            ones,
            random.ints(4, 0, 5).toArray(),
            false);
    return new ConvCase(reference, 3, 7 + random.nextInt(8), 7 + random.nextInt(8), seed);
  }

  /** What {@code halo.cl} serves: whole slices of channels, and an output as large as the input. */
  private static ConvCase centredCase(int seed) {
    int[] size = CENTRED[seed];
    int[] ones = {1, 1};
    int groups = seed % 3 == 2 ? 2 : 1;
    Reference reference =
        new Reference(
            groups * size[4],
            groups * (seed % 2 == 0 ? 136 : 72),
            groups,
            new int[] {size[0], size[1]},
            ones,
            ones,
            new int[] {size[0] / 2, size[1] / 2, size[0] / 2, size[1] / 2},
            false);
    return new ConvCase(reference, 3, size[2], size[3], seed);
  }

  private static ConvCase depthwiseCase(int seed) {
    Random random = new Random(seed * 7919L);
    int channels = 5 + random.nextInt(40);
    int multiplier = seed < 6 ? 1 : 2 + seed % 3;
    Reference reference =
        Reference.square(channels, channels * multiplier, 3, 1 + seed % 3, random.nextInt(3))
            .grouped(channels);
    return new ConvCase(
        seed == 8 ? reference.transpose() : reference,
        2,
        5 + random.nextInt(20),
        5 + random.nextInt(20),
        seed);
  }
}
