package io.convoy.runtime;

/** A position in a buffer, in bytes. */
public record Region(DeviceBuffer buffer, long offset) {
  /** Tensors start at multiples of this, which suits every vector load. */
  public static final int ALIGNMENT = 128;

  public Region plus(long bytes) {
    return new Region(buffer, offset + bytes);
  }
}
