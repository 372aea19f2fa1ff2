package io.convoy.kernels;

/** The functions of {@code activations.cl}. */
public enum ActivationFunction {
  /** Only before a formula. Elsewhere identity is a clip, and shares that program. */
  NONE,
  CLIP,
  LINEAR,
  LEAKY_RELU,
  ELU,
  SOFTPLUS,
  SIGMOID,
  TANH,
  ABS,
  SQUARE,
  SQRT,
  HARD_SWISH,
  GELU,
  SWISH
}
