package io.convoy.ops;

import io.convoy.kernels.EpilogueKind;
import io.convoy.kernels.Target;
import io.convoy.runtime.Context;
import io.convoy.runtime.Queue;
import java.util.Optional;

/**
 * A convolution and the depthwise one that alone reads it, in one launch. It uses their tables and
 * weights, and gives the same bits as they do.
 */
public sealed interface FusedDepthwise permits DepthwiseInBands, DepthwiseInBlocks {
  /** Empty unless the pair can be fused, and gains by it. */
  static Optional<FusedDepthwise> of(Context context, Convolution first, Convolution second) {
    Target target = context.target();
    if (!(first.method() instanceof Indirect product
        && second.method() instanceof Depthwise depthwise
        && depthwise.isTiled())) {
      return Optional.empty();
    }
    EpilogueKind kind = product.epilogue().kind(target);
    if (kind.residual() || !kind.equals(depthwise.epilogue().kind(target))) {
      return Optional.empty();
    }
    return target.isCpu()
        ? DepthwiseInBands.of(context, product, depthwise, second.problem())
        : DepthwiseInBlocks.of(context, product, depthwise, second.problem());
  }

  default long workspaceBytes(int rows) {
    return 0;
  }

  /** The operation has the first's input and the second's output. */
  void run(
      Queue queue,
      PreparedWeights firstWeights,
      PreparedWeights secondWeights,
      Operation operation);
}
