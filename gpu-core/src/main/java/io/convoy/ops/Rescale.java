package io.convoy.ops;

import io.convoy.kernels.Access;
import io.convoy.kernels.KernelSource;
import io.convoy.kernels.Kernels;
import io.convoy.kernels.Storage;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Context;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Quantization;
import java.util.function.Function;

/** Quantises, dequantises, or changes a tensor's storage. */
public final class Rescale {
  private final Kernel kernel;
  private final long vectorsPerRow;
  private final Arguments constants;

  private Rescale(
      Context context,
      Function<Access, KernelSource> program,
      Format from,
      Storage to,
      Arguments constants) {
    Access access = Access.widest(context.target(), from.pitch(), from.storage(), to);
    kernel = context.kernel(program.apply(access), "rescale");
    vectorsPerRow = (long) from.pixels() * from.pitch() / access.lanes();
    this.constants = constants;
  }

  public static Rescale quantize(
      Context context, Format from, Storage to, Quantization quantization) {
    return new Rescale(
        context,
        Kernels::quantize,
        from,
        to,
        new Arguments()
            .floats(quantization.scale(), quantization.lowest(), quantization.highest()));
  }

  public static Rescale multiply(Context context, Format from, Storage to, float scale) {
    return new Rescale(context, Kernels::scale, from, to, new Arguments().floats(scale, 0, 0));
  }

  public void run(Queue queue, Operation operation) {
    int vectors = Math.toIntExact(vectorsPerRow * operation.rows());
    queue.launch(
        kernel,
        Grid.covering(vectors),
        new Arguments()
            .region(operation.input())
            .region(operation.output())
            .ints(vectors)
            .then(constants));
  }
}
