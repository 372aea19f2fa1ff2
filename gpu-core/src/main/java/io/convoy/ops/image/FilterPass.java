package io.convoy.ops.image;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.graph.RowFormat;
import io.convoy.graph.image.FilterKernel;
import io.convoy.graph.image.ImageFilter;
import io.convoy.kernels.ImageKernel;
import io.convoy.tensor.Shape;
import java.util.List;
import java.util.stream.IntStream;

/** See {@code filter.cl}. */
record FilterPass(Script script, ImageFilter step) implements ImagePass {
  /** In the order of the kernel's codes. */
  private static final List<ImageFilter.Border> BORDERS =
      List.of(ImageFilter.Border.REFLECT101, ImageFilter.Border.REPLICATE, ImageFilter.Border.ZERO);

  @Override
  public void add(Slot from, Slot to) {
    if (from.format() instanceof RowFormat.OfImage image) {
      add(
          ImageKernel.FILTER_BYTES,
          from,
          to,
          Shape.of(1, image.height(), image.width(), image.channels()));
    } else {
      Shape shape = ((RowFormat.OfTensor) from.format()).type().shape();
      int last = shape.rank() - 1;
      add(
          ImageKernel.FILTER_FLOATS,
          from,
          to,
          Shape.of(
              (int) shape.sizeBefore(last - 1), shape.extent(last - 1), shape.extent(last), 1));
    }
  }

  /** {@code shape} is planes, height, width and interleaved channels. */
  private void add(ImageKernel kernel, Slot from, Slot to, Shape shape) {
    FilterKernel filter = step.kernel();
    script.addJob(
        kernel,
        shape.sizeBefore(2) * ceilDiv(shape.sizeAfter(1), ImageKernel.SPAN),
        script.put(
            from.word(),
            to.word(),
            shape.extent(1),
            shape.extent(2),
            shape.extent(3),
            BORDERS.indexOf(step.border()),
            filter.magnitude() ? 1 : 0,
            filter.terms().size(),
            script.share(filter, this::terms)));
  }

  private int[] terms() {
    IntStream.Builder words = IntStream.builder();
    for (FilterKernel.Term term : step.kernel().terms()) {
      words.add(term.top()).add(term.down().length).add(term.across().length);
      for (float[] weights : List.of(term.down(), term.across())) {
        for (float weight : weights) {
          words.add(Float.floatToRawIntBits(weight));
        }
      }
    }
    return words.build().toArray();
  }
}
