package io.convoy.engine;

import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Region;
import java.util.List;

/**
 * The memory for one run of a plan.
 *
 * @param starts where each part of each row starts in {@code input}, in words
 * @param firstStarts for each input, this run's first entry in {@code starts}
 * @param outputs for each result, where this run's rows go, one after another
 */
record Frame(
    int rows,
    DeviceBuffer input,
    DeviceBuffer starts,
    List<Integer> firstStarts,
    List<Region> outputs,
    Region arena,
    Region workspace) {
  Region at(Arena.Slot slot) {
    return arena.plus(slot.offset() * rows);
  }
}
