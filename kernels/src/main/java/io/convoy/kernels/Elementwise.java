package io.convoy.kernels;

import java.util.Locale;

/** The functions of {@code formula.cl}. Truth is 1 or 0. */
public enum Elementwise {
  ABS,
  CEIL,
  COS,
  ERF,
  EXP,
  EXPM1,
  FLOOR,
  LOG,
  ROUND,
  SIGMOID,
  SIN,
  SOFTPLUS,
  SQRT,
  TANH,
  TRUNCATE,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  POWER,
  MAX,
  MIN,
  EQUAL,
  LESS,
  CLIP,
  WHERE;

  String symbol() {
    return "formula_" + name().toLowerCase(Locale.ROOT);
  }
}
