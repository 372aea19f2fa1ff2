package io.convoy.kernels;

/** The part of {@code epilogue.cl} that is fixed when a program is built. */
public record EpilogueKind(ActivationFunction activation, Requantization requantization) {
  /** How an integer sum is brought to the output's scale. */
  public enum Requantization {
    NONE,
    FIXED_POINT,
    FLOAT
  }

  public boolean isInteger() {
    return requantization != Requantization.NONE;
  }
}
