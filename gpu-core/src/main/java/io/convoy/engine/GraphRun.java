package io.convoy.engine;

import io.convoy.graph.RowFormat;
import io.convoy.ops.image.Script;
import io.convoy.ops.image.Slot;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/** One graph over the rows of a {@link Flight} that reach it in one format. */
final class GraphRun {
  private final int rows;
  private final List<RowFormat> results;
  private final List<Integer> startsAt = new ArrayList<>();
  private final List<Long> resultsAt = new ArrayList<>();

  /** Replaces each row's inputs by its results. Each of the graph's results lies together. */
  GraphRun(Script script, List<List<Slot>> slots, List<RowFormat> results) {
    this.results = results;
    rows = slots.size();
    for (int i = 0; i < slots.get(0).size(); i++) {
      int input = i;
      startsAt.add(script.put(slots.stream().mapToInt(row -> row.get(input).word()).toArray()));
    }
    slots.forEach(List::clear);
    for (RowFormat result : results) {
      long start = script.reserveAligned(rows * result.bytes());
      resultsAt.add(start);
      for (int row = 0; row < rows; row++) {
        slots.get(row).add(new Slot(result, start + row * result.bytes()));
      }
    }
  }

  /** Takes as many rows at a time as fit in {@code arenaBytes}. */
  void enqueue(
      Queue queue,
      Plan plan,
      DeviceBuffer memory,
      DeviceBuffer tables,
      long arenaBytes,
      LongFunction<Region> scratch) {
    int atOnce = plan.rowsAtOnce(arenaBytes, rows);
    Region arena = scratch.apply(plan.arenaBytes(atOnce) + plan.workspaceBytes(atOnce));
    for (int done = 0; done < rows; done += atOnce) {
      int first = done;
      List<Region> outputs =
          IntStream.range(0, results.size())
              .mapToObj(i -> memory.start().plus(resultsAt.get(i) + first * results.get(i).bytes()))
              .toList();
      plan.run(
          queue,
          new Frame(
              Math.min(atOnce, rows - done),
              memory,
              tables,
              startsAt.stream().map(at -> at + first).toList(),
              outputs,
              arena,
              arena.plus(plan.arenaBytes(atOnce))));
    }
  }
}
