package io.convoy.ops.image;

import io.convoy.graph.RowFormat;
import io.convoy.graph.image.ImageFilter;
import io.convoy.graph.image.ImageResize;
import io.convoy.graph.image.ImageStep;

/** Adds the jobs that take one row through an {@link ImageStep}. */
public interface ImagePass {
  void add(Slot from, Slot to);

  static ImagePass of(ImageStep step, Script script) {
    if (step instanceof ImageResize resize) {
      return new ResizePass(script, resize);
    }
    return step instanceof ImageFilter filter
        ? new FilterPass(script, filter)
        : new ConvertPass(script, step);
  }

  /** The most memory that a step needs beyond its input and its result. */
  static long scratchBytes(ImageStep step, RowFormat input) {
    return step instanceof ImageResize resize
        ? ResizePass.scratchBytes(resize, (RowFormat.OfImage) input)
        : 0;
  }
}
