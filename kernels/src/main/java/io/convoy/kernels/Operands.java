package io.convoy.kernels;

/** What tensor cores multiply; see {@code operands.cl}. */
public enum Operands {
  FP16,
  TF32,
  SPLIT_FP16;

  /** Elements of K in one step of the inner loop. */
  public int stepLength() {
    return this == FP16 ? 64 : 32;
  }
}
