package io.convoy.kernels;

import java.util.Set;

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
  private static final Set<Elementwise> CHEAP =
      Set.of(Elementwise.ADD, Elementwise.MULTIPLY, Elementwise.CLIP, Elementwise.SIGMOID);

  /** How an integer sum is brought to the output's scale. */
  public enum Requantization {
    NONE,
    FIXED_POINT,
    FLOAT
  }

  /** A residual, clips and gates, such as SiLU: what a CPU computes in a few instructions. */
  boolean isCheap() {
    return !isInteger()
        && (activation == ActivationFunction.NONE || activation == ActivationFunction.CLIP)
        && formula.steps().stream().map(Formula.Step::function).allMatch(CHEAP::contains);
  }

  boolean onlyClips() {
    return activation == ActivationFunction.CLIP && formula.steps().isEmpty();
  }

  public boolean isInteger() {
    return requantization != Requantization.NONE;
  }
}
