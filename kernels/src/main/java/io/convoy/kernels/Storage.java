package io.convoy.kernels;

/** How a tensor's elements are kept in device memory. Arithmetic on them is in fp32. */
public enum Storage {
  FP32(4),
  FP16(2);

  private final int bytes;

  Storage(int bytes) {
    this.bytes = bytes;
  }

  public int bytes() {
    return bytes;
  }
}
