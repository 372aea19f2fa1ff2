package io.convoy.ops.image;

import io.convoy.graph.RowFormat;

/** A row's input, result or intermediate, at a byte offset in a {@link Script}'s memory. */
public record Slot(RowFormat format, long offset) {
  /** Kernels count offsets in unsigned words. */
  public int word() {
    return Script.word(offset);
  }
}
