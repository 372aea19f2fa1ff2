package io.convoy.ops;

import io.convoy.runtime.Region;

/**
 * Where one run of an operator reads and writes.
 *
 * @param rows how many rows lie one after another in the input and in the output
 * @param workspace scratch memory of the size that the operator asked for
 */
public record Operation(Region input, Region output, Region workspace, int rows) {}
