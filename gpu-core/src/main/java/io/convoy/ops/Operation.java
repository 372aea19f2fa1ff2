package io.convoy.ops;

import io.convoy.runtime.Region;

/**
 * Where one run of a convolution reads and writes.
 *
 * @param residual what its {@link Finish} reads, if anything
 * @param workspace scratch memory of the size that it asked for
 * @param rows how many images lie one after another in the input and in the output
 */
public record Operation(Region input, Region output, Region residual, Region workspace, int rows) {
  public Operation(Region input, Region output, Region workspace, int rows) {
    this(input, output, output, workspace, rows);
  }
}
