package io.convoy.runtime;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.kernels.Kernels;

/** A launch's size: {@code x} by {@code y} by {@code z} work-groups of {@code items} each. */
public record Grid(int items, long x, long y, long z) {
  /** Enough groups of the usual size for {@code x} work-items, {@code y} times {@code z} over. */
  public static Grid covering(long x, long y, long z) {
    return new Grid(Kernels.ITEMS, ceilDiv(x, Kernels.ITEMS), y, z);
  }

  public static Grid covering(long x) {
    return covering(x, 1, 1);
  }
}
