package io.convoy.options;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Stage;
import io.convoy.graph.image.FilterKernel;
import io.convoy.graph.image.ImageFilter;
import io.convoy.graph.image.ImageResize;
import io.convoy.graph.image.ImageStep;
import io.convoy.graph.image.Recolour;
import io.convoy.graph.image.ToImage;
import io.convoy.graph.image.ToTensor;
import io.convoy.image.Interpolation;
import io.convoy.image.Preprocessing;
import io.convoy.image.Resizing;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Makes the steps of each image function from its options. */
public final class ImageSteps {
  private static final String SIZE = "a number or [height, width]";

  private enum Mode {
    RGB,
    GREY,
    RGBA,
    UNCHANGED
  }

  private enum Result {
    IMAGE,
    TENSOR
  }

  private ImageSteps() {}

  public static List<ImageStep> decode(Options options) {
    Mode mode = options.choice("mode", Mode.RGB);
    Result result = options.choice("result", mode == Mode.UNCHANGED ? Result.TENSOR : Result.IMAGE);
    options.rejectUnknown();
    ToTensor asItIs = ToTensor.plain(Preprocessing.Colours.UNCHANGED, Layout.CHW);
    if (mode == Mode.UNCHANGED) {
      require(result == Result.TENSOR, "Invalid result image: mode unchanged gives a tensor");
      return List.of(asItIs);
    }
    Recolour.Mode colours = Recolour.Mode.valueOf(mode.name());
    return result == Result.IMAGE
        ? List.of(new Recolour(colours))
        : List.of(new Recolour(colours, Stage.Reading.DEEP_PIXELS), asItIs);
  }

  public static List<ImageStep> resize(Options options) {
    List<Integer> size = sizes(options, "size");
    List<Integer> crop = sizes(options, "crop");
    Interpolation method = options.choice("method", Interpolation.BILINEAR);
    options.rejectUnknown();
    require(!size.isEmpty() || !crop.isEmpty(), "Missing option size: resize requires it, or crop");
    return List.of(
        new ImageResize(new Resizing(size, method, both(crop), Preprocessing.Framing.CENTRE)));
  }

  /** The result is of the input's kind unless the option {@code result} says otherwise. */
  public static List<ImageStep> filter(FilterKernel kernel, boolean ofImage, Options options) {
    ImageFilter filter =
        new ImageFilter(kernel, options.choice("border", ImageFilter.Border.REFLECT101));
    boolean toImage =
        options.choice("result", ofImage ? Result.IMAGE : Result.TENSOR) == Result.IMAGE;
    options.rejectUnknown();
    if (ofImage == toImage) {
      return List.of(filter);
    }
    return ofImage
        ? List.of(ToTensor.plain(Preprocessing.Colours.RGB, Layout.CHW), filter)
        : List.of(filter, new ToImage(0, 255, false));
  }

  /** A name, or JSON rows of numbers. */
  public static FilterKernel kernel(String text) {
    if (!text.strip().startsWith("[")) {
      return FilterKernel.named(text);
    }
    double[][] rows =
        Json.parse(text, double[][].class, "kernel", "a JSON list of rows of numbers");
    require(
        rows.length > 0
            && Arrays.stream(rows).allMatch(row -> row != null && row.length == rows[0].length),
        "Invalid kernel: it needs rows of one length");
    int width = rows[0].length;
    return FilterKernel.of(
        Tensor.generate(Shape.of(rows.length, width), i -> rows[i / width][i % width]));
  }

  public static List<ImageStep> toImage(Options options) {
    Optional<double[]> range = options.decimals("range", "[low, high]", 2);
    boolean argmax = options.flag("argmax");
    options.rejectUnknown();
    require(
        !argmax || range.isEmpty(), "Invalid range: with argmax, a pixel is its class's number");
    double[] ends = range.orElse(new double[] {0, 255});
    return List.of(new ToImage(ends[0], ends[1], argmax));
  }

  /** Nothing, one size or two. */
  static List<Integer> sizes(Options options, String name) {
    return options.integers(name, SIZE, 1, 2).stream()
        .flatMapToInt(Arrays::stream)
        .boxed()
        .toList();
  }

  /** One size stands for a square. */
  static List<Integer> both(List<Integer> sizes) {
    return sizes.size() == 1 ? List.of(sizes.get(0), sizes.get(0)) : sizes;
  }
}
