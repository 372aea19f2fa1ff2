package io.convoy.engine;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;

/** A graph configured for rows of one format: its steps in order, and what they own. */
final class Plan implements AutoCloseable {
  // Keeps a launch's third dimension within every GPU's limit.
  private static final int MAX_ROWS = 32768;

  /** Enqueues some kernels. */
  interface Work {
    void run(Queue queue, Frame frame);

    default void buildAhead() {}
  }

  private record Step(String kind, Work work, List<Located> touched) {}

  private final Arena arena = new Arena();
  private final List<Step> steps = new ArrayList<>();
  private final List<Runnable> closers = new ArrayList<>();
  private final List<IntToLongFunction> workspaces = new ArrayList<>();
  private long bytesPerRow;
  private boolean canOverflow;

  Arena arena() {
    return arena;
  }

  void add(String kind, Work work, List<Located> touched) {
    steps.add(new Step(kind, work, touched));
  }

  /** Takes back the step that does this work, for a later one that does it as well. */
  void remove(Work work) {
    steps.removeIf(step -> step.work.equals(work));
  }

  void onClose(Runnable closer) {
    closers.add(closer);
  }

  void needsWorkspace(IntToLongFunction bytesForRows) {
    workspaces.add(bytesForRows);
  }

  void mayOverflow() {
    canOverflow = true;
  }

  /** Whether it keeps real numbers in fp16, where one that is too large becomes NaN. */
  boolean canOverflow() {
    return canOverflow;
  }

  /** Starts building the programs of the steps that were not taken back. */
  void buildAhead() {
    steps.forEach(step -> step.work.buildAhead());
  }

  /** Called once, after the last step has been added. */
  void layOut() {
    for (int i = 0; i < steps.size(); i++) {
      for (Located tensor : steps.get(i).touched) {
        if (tensor.slot() != null) {
          tensor.slot().usedAt(i);
        }
      }
    }
    bytesPerRow = Math.max(Region.ALIGNMENT, arena.pack());
  }

  Engine.Summary summary() {
    return new Engine.Summary(
        steps.stream().map(Step::kind).toList(), bytesPerRow, arena.mostAlive(steps.size()));
  }

  /** How many of the rows to run at a time. */
  int rowsAtOnce(long budget, int rows) {
    int most = (int) Math.max(1, Math.min(MAX_ROWS, budget / bytesPerRow));
    return ceilDiv(rows, ceilDiv(rows, most));
  }

  long arenaBytes(int rows) {
    return bytesPerRow * rows;
  }

  long workspaceBytes(int rows) {
    return workspaces.stream().mapToLong(workspace -> workspace.applyAsLong(rows)).max().orElse(0);
  }

  void run(Queue queue, Frame frame) {
    steps.forEach(step -> step.work.run(queue, frame));
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }
}
