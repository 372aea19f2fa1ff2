package io.convoy.ops.image;

import io.convoy.graph.RowFormat;
import io.convoy.graph.image.ImageResize;
import io.convoy.image.Interpolation;
import io.convoy.image.Resizing;
import io.convoy.kernels.ImageKernel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** See {@code resize.cl}. The first pass takes only the lines that the second will read. */
final class ResizePass implements ImagePass {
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
    int lines = down.end - down.first;
    int between = Script.word(script.reserve((long) lines * x.count() * image.channels()));
    int border = step.resizing().borderLevel();
    int weighsAlpha = y.method() != Interpolation.NEAREST && (y.scales() || x.scales()) ? 1 : 0;

    script.addSpans(
        ImageKernel.RESIZE_ACROSS,
        (long) lines * x.count(),
        from.word(),
        between,
        image.channels(),
        lines,
        x.count(),
        image.width(),
        down.first,
        0,
        across.at,
        x.filterWords(),
        border,
        weighsAlpha);
    script.addSpans(
        ImageKernel.RESIZE_DOWN,
        (long) y.count() * x.count(),
        between,
        to.word(),
        image.channels(),
        y.count(),
        x.count(),
        x.count(),
        -down.first,
        1,
        down.at,
        y.filterWords(),
        border,
        weighsAlpha);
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
