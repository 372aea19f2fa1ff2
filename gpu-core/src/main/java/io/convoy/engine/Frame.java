package io.convoy.engine;

import io.convoy.ops.Operation;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Region;

/**
 * The memory for one run of a plan.
 *
 * @param starts where each row of the batch starts in {@code input}
 * @param firstRow this run's first entry in {@code starts}
 * @param output where this run's results go, one after another
 */
record Frame(
    int rows,
    DeviceBuffer input,
    DeviceBuffer starts,
    int firstRow,
    Region output,
    Region arena,
    Region workspace) {
  Region at(Arena.Slot slot) {
    return arena.plus(slot.offset() * rows);
  }

  Operation between(Arena.Slot from, Arena.Slot to) {
    return new Operation(at(from), at(to), workspace, rows);
  }
}
