package io.convoy.ops;

import io.convoy.graph.Window;
import io.convoy.graph.node.Node;
import io.convoy.graph.node.Sampling;
import io.convoy.kernels.Block;
import io.convoy.kernels.Elementwise;
import io.convoy.kernels.KernelSource;
import io.convoy.kernels.Storage;
import io.convoy.kernels.Target;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Context;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Format;
import io.convoy.tensor.Strides;
import java.util.List;
import java.util.Optional;

/**
 * A convolution and the max pool that alone reads it, in one launch for fp16 on tensor cores: see
 * {@code pool_block.cl}. It gives the same bits as they do.
 */
public final class FusedPool {
  private static final int STRIDE = 2;

  private final BlockProduct first;
  private final Format output;
  private final Kernel kernel;

  private FusedPool(Context context, BlockProduct first, Format output) {
    this.first = first;
    this.output = output;
    KernelSource source =
        first.block().maxPool(context.target(), first.first().product().core().epilogue());
    kernel = context.kernel(source, "convolve");
  }

  /** Empty unless the pair can be fused, with the pool's result lying as {@code result} does. */
  public static Optional<FusedPool> of(
      Context context, Convolution first, Node.Resample pool, Strides result) {
    List<Window.Placed> axes =
        pool.samplings().stream()
            .flatMap(sampling ->
                sampling
                    .asWindow(pool.input().shape().extent(sampling.axis()), Block.SIDE, STRIDE)
                    .stream())
            .toList();
    if (!(first.method() instanceof Indirect product
        && pool.combine() == Elementwise.MAX
        && pool.rank() == 4
        && pool.samplings().stream().map(Sampling::axis).toList().equals(List.of(2, 3))
        && axes.size() == 2
        && result.channelAxis() == 1
        && result.storage() == Storage.FP16)) {
      return Optional.empty();
    }
    // Only Hopper has the local memory for all 64 filters of a stem at once.
    int channels = context.target() == Target.HOPPER ? 64 : 32;
    return BlockProduct.of(product, axes.get(0), axes.get(1), channels)
        .flatMap(block -> result.asPixels(1).map(output -> new FusedPool(context, block, output)));
  }

  /** The operation has the convolution's input and the pool's output. */
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    Arguments sweep =
        Depthwise.sweep(first.y(), first.x(), output.pitch(), null, operation.rows())
            .then(Epilogue.plainArguments(operation.output(), output.stride(), output.channels()));
    first.run(queue, kernel, weights, operation, sweep);
  }
}
