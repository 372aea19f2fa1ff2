package io.convoy.ops;

import io.convoy.kernels.KernelSource;
import io.convoy.runtime.Context;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import java.util.Optional;

/** The fused pair for fp16 on tensor cores: see {@code depthwise_block.cl}. */
record DepthwiseInBlocks(BlockProduct first, Depthwise second, Kernel kernel)
    implements FusedDepthwise {
  // The layers of mobile networks are multiples of this more often than of 64.
  private static final int CHANNELS = 32;

  static Optional<FusedDepthwise> of(
      Context context, Indirect first, Depthwise second, ConvProblem problem) {
    return BlockProduct.of(first, problem.y(), problem.x(), CHANNELS)
        .filter(product -> problem.arithmetic() == Arithmetic.FP16)
        .map(product -> {
          KernelSource source =
              product.block().depthwise(context.target(), first.product().core().epilogue());
          return new DepthwiseInBlocks(product, second, context.kernel(source, "convolve"));
        });
  }

  @Override
  public void run(
      Queue queue,
      PreparedWeights firstWeights,
      PreparedWeights secondWeights,
      Operation operation) {
    first.run(queue, kernel, firstWeights, operation, second.sweep(secondWeights, operation));
  }
}
