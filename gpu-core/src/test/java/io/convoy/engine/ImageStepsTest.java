package io.convoy.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.convoy.graph.Graph;
import io.convoy.graph.Pipeline;
import io.convoy.graph.RowFormat;
import io.convoy.graph.Stage;
import io.convoy.graph.image.ImageStep;
import io.convoy.image.PixelOrder;
import io.convoy.image.Pixels;
import io.convoy.kernels.Target;
import io.convoy.options.ImageSteps;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.runtime.Context;
import io.convoy.runtime.Faults;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Pictures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Image steps against direct float64 sums, on the device's own kernels and on portable ones. */
public class ImageStepsTest {
  private static final double[][] SOBEL_X = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  private static final double[][] SOBEL_Y = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};
  private static final MemoryBudget ROOMY = new MemoryBudget(1L << 30, 1L << 30);

  static List<Target> targets() {
    return Devices.targets().stream().limit(Devices.device().isGpu() ? 1 : 2).toList();
  }

  @ParameterizedTest
  @MethodSource("targets")
  void filtersEqualDirectSums(Target target) {
    checkFilters(target, 380);
  }

  public static void checkFilters(Target target, int longestLine) {
    Random random = new Random(1);
    List<Pixels> images =
        List.of(
            Pictures.draw(random, 1, 1, PixelOrder.BGR, 30),
            Pictures.draw(random, 2, 3, PixelOrder.GREY, 30),
            Pictures.draw(random, 9, longestLine, PixelOrder.RGB, 30),
            Pictures.draw(random, 14, 23, PixelOrder.BGRA, 30));
    double[][] uneven = new double[4][];
    Arrays.setAll(uneven, y -> random.doubles(6, -0.1, 0.2).toArray());
    double[] bell =
        IntStream.rangeClosed(-4, 4).mapToDouble(x -> Math.exp(-x * x / (2 * 1.2 * 1.2))).toArray();
    double total = Math.pow(Arrays.stream(bell).sum(), 2);
    double[][] gaussian = new double[9][];
    Arrays.setAll(
        gaussian, y -> Arrays.stream(bell).map(weight -> weight * bell[y] / total).toArray());
    Map<String, List<double[][]>> kernels =
        Map.of(
            "gaussian:1.2",
            List.<double[][]>of(gaussian),
            "box:2",
            List.<double[][]>of(new double[][] {{0.25, 0.25}, {0.25, 0.25}}),
            "sobel",
            List.of(SOBEL_X, SOBEL_Y),
            "[[-1, -2, -1], [0, 0, 0], [1, 2, 1]]",
            List.<double[][]>of(SOBEL_Y),
            Arrays.deepToString(uneven),
            List.<double[][]>of(uneven));

    try (Engine engine = engine(target, ROOMY)) {
      kernels.forEach((kernel, weights) -> {
        for (String border : List.of("reflect101", "replicate", "zero")) {
          List<double[]> asImages = run(engine, filter(kernel, border, "image"), images);
          List<double[]> asTensors = run(engine, filter(kernel, border, "tensor"), images);
          for (int i = 0; i < images.size(); i++) {
            Pixels image = images.get(i);
            int pixels = image.height() * image.width();
            int channels = image.order().bytes();
            for (int pixel = 0; pixel < pixels; pixel++) {
              for (int c = 0; c < 3; c++) {
                double expected =
                    filtered(image, image.order().offsetOf(c), pixel, weights, border);
                assertClose(asTensors.get(i)[c * pixels + pixel], expected, 1e-3);
                assertClose(
                    asImages.get(i)[pixel * channels + (channels == 1 ? 0 : 2 - c)],
                    Math.max(0, Math.min(255, expected)),
                    0.501);
              }
              if (channels == 4) {
                assertClose(
                    asImages.get(i)[4 * pixel + 3],
                    Byte.toUnsignedInt(image.data()[4 * pixel + 3]),
                    0);
              }
            }
          }
        }
      });
    }
  }

  @Test
  void anImageTooLargeForTheDeviceIsFilteredInStripsWithTheSameResult() {
    List<Pixels> images =
        Stream.of(PixelOrder.RGB, PixelOrder.BGRA)
            .map(order -> Pictures.draw(new Random(2), 301, 200, order, 30))
            .toList();
    Target target = targets().get(0);
    try (Engine whole = engine(target, ROOMY);
        Engine cramped = engine(target, new MemoryBudget(24 * 60_000, 1 << 30))) {
      for (String result : List.of("image", "tensor")) {
        List<ImageStep> steps =
            Stream.concat(
                    filter("box:4", "replicate", "image").stream(),
                    filter("gaussian:1", "reflect101", result).stream())
                .toList();
        List<double[]> expected = run(whole, steps, images);
        AtomicInteger launches = new AtomicInteger();
        try (Faults counter =
            new Faults(
                0, action -> action.equals("launch filter") && launches.incrementAndGet() < 0)) {
          assertThat(run(cramped, steps, images)).containsExactlyElementsOf(expected);
        }
        assertThat(launches.get()).isGreaterThan(20);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("targets")
  void coloursConvertAsInPillow(Target target) {
    Pixels colour =
        new Pixels(1, 2, PixelOrder.BGRA, new byte[] {10, 20, (byte) 200, 7, (byte) 250, 0, 0, 0});
    Pixels grey = new Pixels(1, 1, PixelOrder.GREY, new byte[] {9});
    try (Engine engine = engine(target, ROOMY)) {
      Function<Map<String, String>, List<double[]>> decode =
          options -> run(engine, ImageSteps.decode(Options.of(options)), List.of(colour, grey));
      assertThat(decode.apply(Map.of()))
          .containsExactly(values(10, 20, 200, 250, 0, 0), values(9, 9, 9));
      assertThat(decode.apply(Map.of("mode", "grey"))).containsExactly(values(73, 28), values(9));
      assertThat(decode.apply(Map.of("mode", "rgba", "result", "tensor")))
          .containsExactly(values(200, 0, 20, 0, 10, 250, 7, 0), values(9, 9, 9, 255));
      assertThat(decode.apply(Map.of("mode", "unchanged"))).last().isEqualTo(values(9));
    }
  }

  @ParameterizedTest
  @MethodSource("targets")
  void tensorsBecomeImagesAndMasks(Target target) {
    Tensor tensor = Tensor.of(Shape.of(3, 1, 3), -2, 0.5f, Float.NaN, 0, 0.5f, -9, 1, -1, 7);
    List<RowPart> row =
        List.of(
            new RowPart.OfTensor(
                new TensorType(tensor.shape(), null), to -> to.put(tensor.bytes())));
    try (Engine engine = engine(target, ROOMY)) {
      assertThat(runRows(engine, ImageSteps.toImage(Options.of(Map.of("range", "[-1, 1]"))), row))
          .containsExactly(values(255, 128, 0, 0, 191, 191, 255, 0, 0));
      assertThat(runRows(engine, ImageSteps.toImage(Options.of(Map.of("argmax", "true"))), row))
          .containsExactly(values(2, 0, 2));
    }
  }

  @Test
  void imagesAndGraphsAlternateOnTheDeviceAsInSeparateRuns() {
    Random random = new Random(3);
    List<Pixels> images =
        IntStream.of(20, 31, 20)
            .mapToObj(side -> Pictures.draw(random, side, 25, PixelOrder.BGR, 30))
            .toList();
    List<Stage> first =
        new ArrayList<>(ImageSteps.resize(Options.of(Map.of("size", "16", "method", "bicubic"))));
    first.add(
        Graph.of(
            Layers.conv2d(
                Tensor.generate(Shape.of(3, 3, 3, 3), i -> random.nextDouble() / 13),
                Options.of(Map.of()))));
    first.addAll(ImageSteps.toImage(Options.of(Map.of())));
    List<ImageStep> second = filter("sharpen", "zero", "image");
    try (Engine engine = engine(targets().get(0), ROOMY)) {
      List<Pixels> between = new ArrayList<>();
      for (double[] samples : run(engine, first, images)) {
        byte[] data = new byte[samples.length];
        IntStream.range(0, data.length).forEach(i -> data[i] = (byte) (int) samples[i]);
        int other = data.length / 3 / 14;
        between.add(
            between.size() == 1
                ? new Pixels(other, 14, PixelOrder.BGR, data)
                : new Pixels(14, other, PixelOrder.BGR, data));
      }
      assertThat(run(engine, Stream.concat(first.stream(), second.stream()).toList(), images))
          .containsExactlyElementsOf(run(engine, second, between));
    }
  }

  private static void assertClose(double actual, double expected, double tolerance) {
    if (!(Math.abs(actual - expected) <= tolerance)) {
      assertThat(actual).isCloseTo(expected, within(tolerance));
    }
  }

  /** One kernel gives its sum; two give the length of theirs. */
  private static double filtered(
      Pixels image, int offset, int pixel, List<double[][]> kernels, String border) {
    double[] sums = new double[kernels.size()];
    for (int k = 0; k < sums.length; k++) {
      double[][] weights = kernels.get(k);
      for (int i = 0; i < weights.length; i++) {
        for (int j = 0; j < weights[i].length; j++) {
          int y = fold(pixel / image.width() + i - weights.length / 2, image.height(), border);
          int x = fold(pixel % image.width() + j - weights[i].length / 2, image.width(), border);
          if (y >= 0 && x >= 0) {
            sums[k] +=
                weights[i][j]
                    * Byte.toUnsignedInt(
                        image.data()[(y * image.width() + x) * image.order().bytes() + offset]);
          }
        }
      }
    }
    return sums.length == 1 ? sums[0] : Math.hypot(sums[0], sums[1]);
  }

  private static int fold(int position, int size, String border) {
    if (position >= 0 && position < size) {
      return position;
    }
    if (border.equals("reflect101") && size > 1) {
      return fold(position < 0 ? -position : 2 * (size - 1) - position, size, border);
    }
    return border.equals("zero") ? -1 : position < 0 ? 0 : size - 1;
  }

  private static List<ImageStep> filter(String kernel, String border, String result) {
    return ImageSteps.filter(
        ImageSteps.kernel(kernel), true, Options.of(Map.of("border", border, "result", result)));
  }

  private static Engine engine(Target target, MemoryBudget budget) {
    return new Engine(
        new Context(Devices.device(), target, Context.defaultCacheFolder()), List.of(), budget);
  }

  private static double[] values(double... values) {
    return values;
  }

  private static List<double[]> run(
      Engine engine, List<? extends Stage> stages, List<Pixels> images) {
    return runRows(engine, stages, images.stream().<RowPart>map(RowPart.OfImage::new).toList());
  }

  private static List<double[]> runRows(
      Engine engine, List<? extends Stage> stages, List<RowPart> rows) {
    try (Batch batch = engine.newBatch(stages.toString(), () -> Pipeline.of(stages))) {
      rows.forEach(row -> batch.add(List.of(row)));
      batch.start();
      return IntStream.range(0, rows.size())
          .mapToObj(row -> batch.results(row).get(0))
          .map(result ->
              result.format() instanceof RowFormat.OfImage
                  ? Tensor.ofBytes(
                      ElementType.UINT8, Shape.of(result.data().remaining()), result.data())
                  : Tensor.ofBytes(ElementType.FLOAT32, result.type().shape(), result.data()))
          .map(tensor -> tensor.values().toArray())
          .toList();
    }
  }
}
