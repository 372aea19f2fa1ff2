package io.convoy.kernels;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How {@code strided.cl} reads each operand, and whether it writes whole vectors. */
public record StridedAccess(
    Target target, int lanes, List<Load> loads, Storage output, boolean storesVectors) {
  /** The lanes that a CPU's work-item takes. */
  public static final int CPU_RUN = 256;

  /** How a vector's lanes lie in an operand. */
  public enum Spread {
    /** All are the same element. */
    ONE,
    /** Adjacent and aligned. */
    VECTOR,
    /** Anywhere. */
    LANES
  }

  /** One operand. */
  public record Load(Spread spread, Storage storage) {}

  /** What a work-item of {@code map.cl} finishes before it moves on. */
  public enum Order {
    /** A vector of results. */
    BY_VECTOR,
    /** One result, reduced from a line of adjacent elements. */
    BY_LINE,
    /** A few steps of a reduction, for a whole run. */
    BY_STEP;

    /** The work-group size. Runs are few, and a whole group of them would go to one core. */
    public int items() {
      return this == BY_STEP ? 1 : Kernels.ITEMS;
    }
  }

  /** The sums of one work-item of {@code varying_product.cl}, and its work-group size. */
  public record ProductTile(int rows, int vectors, int items) {
    public static ProductTile of(Target target) {
      return target.isCpu() ? new ProductTile(6, 2, 1) : new ProductTile(8, 1, Kernels.ITEMS);
    }
  }

  /** The program with the kernel {@code map}. */
  public KernelSource map(Formula formula, @Nullable Elementwise reduction, Order order) {
    KernelSource source =
        source("tensor/map.cl")
            .with("FORMULA", formula.code())
            .with("ORDER", order.name())
            .with("ITEMS", order.items())
            .with("CPU_RUN", CPU_RUN);
    return reduction == null ? source : source.with("REDUCE", reduction.symbol());
  }

  /** The program with the kernel {@code resample}; {@code combine} is ADD or MAX. */
  public KernelSource resample(Elementwise combine) {
    return source("tensor/resample.cl").with("MAXIMUM", combine == Elementwise.MAX);
  }

  /** The program with the kernel {@code multiply}. */
  public KernelSource product(ProductTile tile) {
    return source("tensor/varying_product.cl")
        .with("INPUT_HALF", loads.get(0).storage == Storage.FP16)
        .with("ROWS", tile.rows)
        .with("VECTORS", tile.vectors)
        .with("ITEMS", tile.items);
  }

  private KernelSource source(String file) {
    KernelSource source =
        KernelSource.of(file, new Access(target, lanes, Storage.FP32, output))
            .with("STORE", storesVectors ? "store_vector" : "store_lanes");
    for (int i = 0; i < Formula.MAX_OPERANDS; i++) {
      String loader =
          i < loads.size() ? loads.get(i).spread + "_" + loads.get(i).storage : "nothing";
      source = source.with("LOAD" + i, "load_" + loader.toLowerCase(Locale.ROOT));
    }
    return source;
  }
}
