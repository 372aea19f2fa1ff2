package io.convoy.kernels;

/**
 * The part of {@code epilogue.cl} that is fixed when a program is built.
 *
 * @param residual whether the formula reads a second tensor
 * @param ragged whether the output may have padding lanes to zero
 */
public record EpilogueKind(
    ActivationFunction activation,
    Requantization requantization,
    Formula formula,
    boolean residual,
    boolean ragged) {
  /** How an integer sum is brought to the output's scale. */
  public enum Requantization {
    NONE,
    FIXED_POINT,
    FLOAT
  }

  /** No more than a residual and a clip or two. */
  boolean isCheap() {
    return !isInteger()
        && activation == ActivationFunction.CLIP
        && formula.steps().stream()
            .allMatch(
                step -> step.function() == Elementwise.ADD || step.function() == Elementwise.CLIP);
  }

  public boolean isInteger() {
    return requantization != Requantization.NONE;
  }
}
