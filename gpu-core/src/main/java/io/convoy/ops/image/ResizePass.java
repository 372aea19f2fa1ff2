package io.convoy.ops.image;

import io.convoy.graph.RowFormat;
import io.convoy.graph.image.ImageResize;
import io.convoy.image.Interpolation;
import io.convoy.image.Resizing;
import io.convoy.kernels.ImageKernel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** See {@code resize.cl}. The first pass takes only what the second will read. */
final class ResizePass implements ImagePass {
  private static final int TIMES_ALPHA = 1;
  private static final int OVER_ALPHA = 2;

  /** An axis's filters in the tables, and the source positions that they cover. */
  private record Filters(int at, int first, int end) {}

  private final Script script;
  private final ImageResize step;
  private final Map<Resizing.Axis, Filters> known = new HashMap<>();

  ResizePass(Script script, ImageResize step) {
    this.script = script;
    this.step = step;
  }

  @Override
  public void add(Slot from, Slot to) {
    RowFormat.OfImage image = (RowFormat.OfImage) from.format();
    List<Resizing.Axis> axes = step.axes(image);
    Resizing.Axis y = axes.get(0);
    Resizing.Axis x = axes.get(1);
    Filters down = known.computeIfAbsent(y, this::put);
    Filters across = known.computeIfAbsent(x, this::put);
    boolean downFirst = goesDownFirst(y, x);
    int height = downFirst ? y.count() : down.end - down.first;
    int width = downFirst ? across.end - across.first : x.count();
    int top = downFirst ? 0 : down.first;
    int left = downFirst ? across.first : 0;
    // A CPU loads four bytes for the last pixel's three.
    int between = Script.word(script.reserve((long) height * width * image.channels() + 1));
    boolean weighsAlpha = y.method() != Interpolation.NEAREST && (y.scales() || x.scales());

    script.addSpans(
        ImageKernel.RESIZE_FIRST,
        (long) height * width,
        from.word(),
        between,
        image.channels(),
        height,
        width,
        image.width(),
        top,
        left);
    script.put(
        downFirst ? 1 : 0,
        (downFirst ? down : across).at,
        (downFirst ? y : x).filterWords(),
        step.resizing().borderLevel(),
        weighsAlpha ? TIMES_ALPHA : 0);
    script.addSpans(
        ImageKernel.RESIZE_SECOND,
        (long) y.count() * x.count(),
        between,
        to.word(),
        image.channels(),
        y.count(),
        x.count(),
        width,
        -top,
        -left);
    script.put(
        downFirst ? 0 : 1,
        (downFirst ? across : down).at,
        (downFirst ? x : y).filterWords(),
        step.resizing().borderLevel(),
        weighsAlpha ? OVER_ALPHA : 0);
  }

  /** At most. */
  static long scratchBytes(ImageResize step, RowFormat.OfImage image) {
    List<Resizing.Axis> axes = step.axes(image);
    Resizing.Axis y = axes.get(0);
    Resizing.Axis x = axes.get(1);
    return image.channels()
        * (goesDownFirst(y, x) ? (long) y.count() * x.source() : (long) y.source() * x.count());
  }

  /** Pillow 13's rule. The order shows in the rounding. */
  private static boolean goesDownFirst(Resizing.Axis y, Resizing.Axis x) {
    return y.source() - y.resized() > Math.max(0, 2 * (x.source() - x.resized()));
  }

  private Filters put(Resizing.Axis axis) {
    int[] words = axis.filters();
    int first = axis.source();
    int end = 0;
    for (int at = 0; at < words.length; at += axis.filterWords()) {
      if (words[at + 1] > 0) {
        first = Math.min(first, words[at]);
        end = Math.max(end, words[at] + words[at + 1]);
      }
    }
    return new Filters(script.put(words), first, end);
  }
}
