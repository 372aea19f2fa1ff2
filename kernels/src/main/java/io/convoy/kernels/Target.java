package io.convoy.kernels;

/** The family of kernels that suits a device. */
public enum Target {
  /** A CPU with vectors of up to 256 bits, such as AVX2 or NEON. */
  CPU,
  /** A CPU with AVX-512. */
  WIDE_CPU,
  /** Any GPU. */
  PORTABLE_GPU,
  /** NVIDIA compute capability 8.0 and later. */
  AMPERE,
  /** NVIDIA compute capability 9.0. */
  HOPPER;

  public boolean isCpu() {
    return this == CPU || this == WIDE_CPU;
  }

  public boolean hasTensorCores() {
    return this == AMPERE || this == HOPPER;
  }
}
