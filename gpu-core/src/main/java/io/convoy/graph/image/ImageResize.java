package io.convoy.graph.image;

import io.convoy.graph.RowFormat;
import io.convoy.image.Resizing;
import io.convoy.tensor.Shape;
import java.util.List;
import java.util.OptionalInt;

/** Resizes and crops an 8-bit image, exactly as Pillow does. */
public record ImageResize(Resizing resizing) implements ImageStep {
  @Override
  public RowFormat resultOf(RowFormat input) {
    RowFormat.OfImage image = (RowFormat.OfImage) Formats.picture(input);
    List<Integer> size =
        image.height() == Shape.UNKNOWN
            ? resizing.size()
            : axes(image).stream().map(Resizing.Axis::count).toList();
    return new RowFormat.OfImage(size.get(0), size.get(1), image.order());
  }

  /** Down, then across. */
  public List<Resizing.Axis> axes(RowFormat.OfImage image) {
    return resizing.axes(image.height(), image.width());
  }

  @Override
  public boolean keeps(RowFormat input) {
    return axes((RowFormat.OfImage) input).stream()
        .allMatch(axis -> !axis.scales() && axis.count() == axis.source());
  }

  @Override
  public OptionalInt reach() {
    return OptionalInt.empty();
  }

  @Override
  public String toString() {
    return resizing.toString();
  }
}
