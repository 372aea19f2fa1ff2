package io.convoy.ops;

import io.convoy.graph.Precision;
import io.convoy.graph.Requantization;
import io.convoy.graph.Requantizing;
import io.convoy.graph.node.Filters;
import io.convoy.kernels.Operands;
import io.convoy.kernels.Storage;
import io.convoy.kernels.Target;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The numbers that a convolution computes with. */
public enum Arithmetic {
  FP32,
  TF32,
  FP16,
  /** Exact integers, whatever the precision. */
  INT8;

  public static Arithmetic of(Precision precision, @Nullable Requantization requantization) {
    return requantization != null ? INT8 : valueOf(precision.name());
  }

  public static Arithmetic of(Filters filters) {
    Requantizing requantizing = filters.requantizing();
    return of(filters.precision(), requantizing == null ? null : requantizing.settings());
  }

  /** CPUs have no fp16 arithmetic, so narrower storage would only add conversions. */
  public Storage storage(Target target) {
    return (this == FP16 || this == INT8) && !target.isCpu() ? Storage.FP16 : Storage.FP32;
  }

  /** The arithmetic whose kernels serve this one on a target. */
  public Arithmetic computedOn(Target target) {
    return (this == TF32 && !target.hasTensorCores()) || (this == FP16 && target.isCpu())
        ? FP32
        : this;
  }

  Operands operands() {
    return switch (this) {
      case FP32 -> Operands.SPLIT_FP16;
      case TF32 -> Operands.TF32;
      case FP16, INT8 -> Operands.FP16;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
