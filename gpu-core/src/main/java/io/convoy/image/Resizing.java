package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;

/**
 * One image's geometry under a {@link Preprocessing}, written as {@code preprocess.cl} reads it.
 */
public final class Resizing {
  private static final int HEADER_WORDS = 8;
  private static final int LETTERBOX_GREY = 114;

  private record Axis(int source, int resized, int first, int count) {}

  private final Pixels image;
  private final Preprocessing steps;
  private final Axis y;
  private final Axis x;

  public Resizing(Pixels image, Preprocessing steps) {
    this.image = image;
    this.steps = steps;
    y = axis(0, image.height());
    x = axis(1, image.width());
  }

  public int height() {
    return y.count;
  }

  public int width() {
    return x.count;
  }

  public long bytes() {
    return 4 * (HEADER_WORDS + (long) x.count * filterWords(x) + (long) y.count * filterWords(y))
        + image.data().length;
  }

  public void writeTo(ByteBuffer to) {
    PixelOrder order = image.order();
    IntBuffer words = to.asIntBuffer().put(image.width() * order.bytes()).put(order.bytes());
    for (int channel = 0; channel < 3; channel++) {
      words.put(
          order.offsetOf(steps.colours() == Preprocessing.Colours.BGR ? 2 - channel : channel));
    }
    words
        .put(filterWords(x))
        .put(filterWords(y))
        .put(steps.framing() == Preprocessing.Framing.LETTERBOX ? LETTERBOX_GREY : 0);
    for (Axis axis : List.of(x, y)) {
      steps.method().writeFilters(axis.source, axis.resized, axis.first, axis.count, words);
    }
    to.put(4 * words.position(), image.data());
  }

  private int filterWords(Axis axis) {
    return steps.method().filterWords(axis.source, axis.resized);
  }

  private Axis axis(int which, int source) {
    List<Integer> resize = steps.resize();
    long resized =
        resize.isEmpty()
            ? source
            : resize.size() == 2
                ? resize.get(which)
                : (long) resize.get(0) * source / Math.min(image.height(), image.width());
    if (steps.framing() == Preprocessing.Framing.LETTERBOX) {
      double ratio =
          Math.min(
              (double) steps.crop().get(0) / image.height(),
              (double) steps.crop().get(1) / image.width());
      resized = Math.max(1, (long) Math.rint(source * ratio));
    }
    requireInput(
        resized <= 1 << 24,
        "Invalid image of %s x %s pixels: it is too thin to resize",
        image.height(),
        image.width());
    int count = steps.crop().isEmpty() ? (int) resized : steps.crop().get(which);
    int margin = (int) resized - count;
    int first =
        steps.framing() == Preprocessing.Framing.CENTRE_DOWN
            ? Math.floorDiv(margin, 2)
            : margin < 0 ? margin / 2 : (int) Math.rint(margin / 2.0);
    return new Axis(source, (int) resized, first, count);
  }
}
