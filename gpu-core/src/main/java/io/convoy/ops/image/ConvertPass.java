package io.convoy.ops.image;

import io.convoy.graph.RowFormat;
import io.convoy.graph.image.ImageStep;
import io.convoy.graph.image.ToImage;
import io.convoy.graph.image.ToTensor;
import io.convoy.image.PixelOrder;
import io.convoy.kernels.ImageKernel;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The steps that change each pixel on its own: see {@code convert.cl}. */
final class ConvertPass implements ImagePass {
  private static final int ALPHA = 3;

  // BT.601, in the 16 bits that Pillow keeps.
  private static final double[] LUMA = {19595 / 65536.0, 38470 / 65536.0, 7471 / 65536.0};

  /** The distance between pixels, and the offset of each channel in the order of a file. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Samples(boolean floats, int pixels, int step, int[] offsets) {
    static Samples of(RowFormat format, Layout layout) {
      if (format instanceof RowFormat.OfImage image) {
        PixelOrder order = image.order();
        int[] offsets =
            IntStream.range(0, order.bytes())
                .map(i -> i == ALPHA ? i : order.offsetOf(i))
                .toArray();
        return new Samples(false, image.height() * image.width(), order.bytes(), offsets);
      }
      Shape shape =
          format instanceof RowFormat.OfBands bands
              ? Shape.of(bands.height(), bands.width(), bands.channels())
              : ((RowFormat.OfTensor) format).type().shape();
      boolean planar = format instanceof RowFormat.OfTensor && layout == Layout.CHW;
      int channels = shape.rank() == 2 ? 1 : shape.extent(planar ? 0 : 2);
      int pixels = (int) (shape.size() / channels);
      return new Samples(
          true,
          pixels,
          planar ? 1 : channels,
          IntStream.range(0, channels).map(i -> planar ? i * pixels : i).toArray());
    }

    /** Red, green or blue, all three of which a grey image has in its first channel. */
    int colour(int index) {
      return offsets[offsets.length < 3 ? 0 : index];
    }
  }

  private record Conversion(Samples from, Samples to, int channelsAt) {}

  private final Script script;
  private final ImageStep step;
  private final Map<RowFormat, Conversion> known = new HashMap<>();

  ConvertPass(Script script, ImageStep step) {
    this.script = script;
    this.step = step;
  }

  @Override
  public void add(Slot from, Slot to) {
    Conversion conversion =
        known.computeIfAbsent(from.format(), format -> describe(format, to.format()));
    Samples source = conversion.from;
    Samples target = conversion.to;
    if (step instanceof ToImage image && image.argmax()) {
      script.addSpans(
          ImageKernel.ARGMAX,
          source.pixels,
          from.word(),
          to.word(),
          source.pixels,
          source.offsets.length);
      return;
    }
    script.addSpans(
        source.floats
            ? target.floats ? ImageKernel.FLOATS_TO_FLOATS : ImageKernel.FLOATS_TO_BYTES
            : target.floats ? ImageKernel.BYTES_TO_FLOATS : ImageKernel.BYTES_TO_BYTES,
        source.pixels,
        from.word(),
        to.word(),
        source.pixels,
        source.step,
        target.step,
        target.offsets.length,
        conversion.channelsAt);
  }

  private Conversion describe(RowFormat input, RowFormat result) {
    Layout layout = step instanceof ToTensor tensor ? tensor.layout() : Layout.CHW;
    Samples from = Samples.of(input, layout);
    Samples to = Samples.of(result, layout);
    int[] channels =
        IntStream.range(0, to.offsets.length)
            .boxed()
            .sorted(Comparator.comparingInt(index -> to.offsets[index]))
            .flatMapToInt(index ->
                IntStream.concat(IntStream.of(to.offsets[index]), channel(index, input, from, to)))
            .toArray();
    return new Conversion(from, to, script.put(channels));
  }

  private IntStream channel(int index, RowFormat input, Samples from, Samples to) {
    if (step instanceof ToImage image) {
      double scale = 255 / (image.high() - image.low());
      return copy(from.offsets[index], scale, -image.low() * scale);
    }
    if (step instanceof ToTensor tensor) {
      int offset =
          switch (tensor.colours()) {
            case RGB, GREY -> from.colour(index);
            case BGR -> from.colour(2 - index);
            case UNCHANGED -> from.offsets[index];
          };
      double std = tensor.std().get(index % tensor.std().size());
      return copy(
          offset, tensor.scale() / std, -tensor.mean().get(index % tensor.mean().size()) / std);
    }
    int count = from.offsets.length;
    if (index == ALPHA) {
      return count % 2 == 0
          ? copy(from.offsets[count - 1], 1, 0)
          : copy(0, 0, input instanceof RowFormat.OfBands bands ? bands.opaque() : 255);
    }
    return to.offsets.length == 1 && count >= 3
        ? sum(new int[] {from.colour(0), from.colour(1), from.colour(2)}, LUMA, 0)
        : copy(from.colour(index), 1, 0);
  }

  private static IntStream copy(int offset, double weight, double shift) {
    return sum(new int[] {offset, 0, 0}, new double[] {weight, 0, 0}, shift);
  }

  private static IntStream sum(int[] offsets, double[] weights, double shift) {
    return IntStream.concat(
        Arrays.stream(offsets),
        DoubleStream.concat(Arrays.stream(weights), DoubleStream.of(shift))
            .mapToInt(value -> Float.floatToRawIntBits((float) value)));
  }
}
