package io.convoy.kernels;

/** The functions of {@code activations.cl}. */
public enum ActivationFunction {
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
