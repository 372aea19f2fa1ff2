package io.convoy.ops;

import io.convoy.graph.Activation;
import io.convoy.graph.Requantizing;
import io.convoy.kernels.Formula;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a convolution does with its sums: requantises, activates, then applies a formula.
 *
 * @param residualStride the pixel stride of the formula's second operand, or -1 if it has none
 */
public record Finish(
    Activation activation,
    @Nullable Requantizing requantizing,
    Formula formula,
    List<Float> constants,
    int residualStride) {
  public static final int NO_RESIDUAL = -1;

  public static Finish of(Activation activation, @Nullable Requantizing requantizing) {
    return new Finish(activation, requantizing, Formula.IDENTITY, List.of(), NO_RESIDUAL);
  }
}
