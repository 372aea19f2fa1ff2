package io.convoy.graph;

/** How exact a result must be. A device may compute more exactly than asked. */
public enum Precision {
  FP32(1e-5),
  TF32(2e-3),
  FP16(5e-3);

  private final double tolerance;

  Precision(double tolerance) {
    this.tolerance = tolerance;
  }

  /** The most relative L2 error for one operator, against float64 on zero-mean random data. */
  public double tolerance() {
    return tolerance;
  }
}
