package io.convoy.engine;

import io.convoy.graph.RowFormat;
import io.convoy.ops.image.ImagePass;
import io.convoy.ops.image.Script;
import io.convoy.ops.image.Slot;
import io.convoy.runtime.Closing;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.DeviceException;
import io.convoy.runtime.Lease;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tuning.Trial;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some rows' trip to the device and back. A task lays it out, which needs only the host, and a lane
 * flies it.
 */
final class Flight {
  /** What all flights of a batch share. */
  record Setting(Context context, PreparedModel model, Staging staging, boolean widened) {}

  private final Setting setting;
  private final List<StagedRow> rows;
  private final Script script;
  private final List<List<Slot>> slots = new ArrayList<>();
  private final List<Script.Work> work = new ArrayList<>();
  private final Copies inputs = new Copies();

  private final List<Lease<DeviceBuffer>> borrowed = new ArrayList<>();
  private @Nullable DeviceBuffer arena;
  private long arenaLimit;
  private long arenaAsked;

  Flight(Setting setting, List<StagedRow> rows) {
    this.setting = setting;
    this.rows = rows;
    script = new Script(setting.context, rows.size());
    addInputs();
    List<Leg> legs = setting.model.legs();
    for (int i = 0; i < legs.size(); i++) {
      if (legs.get(i) instanceof Leg.Operators graph) {
        addGraph(graph, i);
      } else {
        addStep((Leg.Step) legs.get(i), i);
      }
    }
  }

  /** Two flights for the same rows, or one for a single row. */
  List<Flight> halves() {
    int middle = rows.size() / 2;
    return Stream.of(rows.subList(0, middle), rows.subList(middle, rows.size()))
        .filter(half -> !half.isEmpty())
        .map(half -> new Flight(setting, half))
        .toList();
  }

  /** For a flight of one row that has failed. */
  String describeNeed() {
    Route route = rows.get(0).route;
    return String.format(
        Locale.ROOT,
        "Cannot fit one row on %s, which has %d bytes: %s with the result %s takes %d, its intermediate tensors %d, and the weights %d."
            + " Use smaller images or a device with more free memory",
        setting.context.device(),
        setting.context.device().memoryBytes(),
        route.formats().get(0),
        route.results(),
        script.memoryBytes(),
        arenaAsked,
        setting.model.bytes());
  }

  /** Returns when the results are on the host. However it ends, the device is then done with it. */
  Batch.Timing fly(Queue queue, long arenaBytes) {
    return onDevice(
        queue,
        arenaBytes,
        (memory, tables, uploadNanos) -> {
          long start = System.nanoTime();
          enqueue(queue, memory, tables);
          IntBuffer flags = script.readFlags(queue, tables);
          long computed = System.nanoTime();
          download(queue, memory);
          rows.forEach(row -> row.flags = flags.get());
          return new Batch.Timing(0, uploadNanos + System.nanoTime() - computed, computed - start);
        });
  }

  /** Times the kernels alone, by repeating them. */
  double secondsOnDevice(Queue queue, long arenaBytes) {
    return onDevice(
        queue,
        arenaBytes,
        (memory, tables, uploadNanos) ->
            Trial.secondsPerCall(queue, () -> enqueue(queue, memory, tables), 0.1));
  }

  private interface Visit<T> {
    T with(DeviceBuffer memory, DeviceBuffer tables, long uploadNanos);
  }

  private <T> T onDevice(Queue queue, long arenaBytes, Visit<T> visit) {
    arenaLimit = arenaBytes;
    try {
      if (script.memoryBytes() > Script.MAX_MEMORY_BYTES) {
        throw new DeviceException(
            DeviceException.Kind.OUT_OF_MEMORY,
            "Cannot address " + script.memoryBytes() + " bytes",
            null);
      }
      ByteBuffer words = script.tables();
      DeviceBuffer memory = borrow(script.memoryBytes());
      DeviceBuffer tables = borrow(words.remaining());
      long start = System.nanoTime();
      inputs.upload(queue, memory);
      queue.write(words, tables.start());
      return visit.with(memory, tables, System.nanoTime() - start);
    } finally {
      Closing.all(List.of(queue::finish));
      borrowed.forEach(Lease::close);
      borrowed.clear();
      arena = null;
    }
  }

  private void enqueue(Queue queue, DeviceBuffer memory, DeviceBuffer tables) {
    work.forEach(step -> step.run(queue, memory, tables));
  }

  private void addInputs() {
    for (StagedRow row : rows) {
      List<Slot> own = new ArrayList<>();
      for (StagedRow.Part part : row.parts) {
        Slot slot = new Slot(part.format(), script.reserve(part.span().length()));
        own.add(slot);
        inputs.add(part.span(), slot.offset());
      }
      slots.add(own);
    }
    List<Runnable> jobs = new ArrayList<>();
    forEachSlot((row, index, file) -> {
      Staged.Encoded encoded = rows.get(row).parts.get(index).encoded();
      if (encoded != null) {
        Slot pixels = replace(row, index, file.format());
        jobs.add(() -> encoded.pass().add(script, file.offset(), pixels, row, StagedRow.IRREGULAR));
      }
    });
    launch(jobs);
  }

  private void addStep(Leg.Step leg, int number) {
    ImagePass pass = ImagePass.of(leg.step(), script);
    List<Runnable> jobs = new ArrayList<>();
    forEachSlot((row, index, from) -> {
      if (!leg.skips(from.format())) {
        Slot to = replace(row, index, rows.get(row).route.formats().get(number + 1).get(index));
        jobs.add(() -> pass.add(from, to));
      }
    });
    launch(jobs);
  }

  /** Jobs come after all of a step's results, so that no scratch memory lies between those. */
  private void launch(List<Runnable> jobs) {
    jobs.forEach(Runnable::run);
    work.add(script.takeJobs());
  }

  private void addGraph(Leg.Operators leg, int number) {
    Map<List<RowFormat>, List<Integer>> groups = new LinkedHashMap<>();
    for (int row = 0; row < rows.size(); row++) {
      groups
          .computeIfAbsent(rows.get(row).route.formats().get(number), key -> new ArrayList<>())
          .add(row);
    }
    Map<List<RowFormat>, GraphRun> runs = new LinkedHashMap<>();
    groups.forEach((formats, members) ->
        runs.put(
            formats,
            new GraphRun(
                script,
                members.stream().map(slots::get).toList(),
                rows.get(members.get(0)).route.formats().get(number + 1))));
    forEachSlot((row, index, result) -> {
      if (!setting.context.target().isCpu()
          && ((RowFormat.OfTensor) result.format()).type().quantization() == null) {
        script.searchForNan(result, row, StagedRow.OVERFLOWED);
      }
    });
    Script.Work search = script.takeJobs();
    work.add((queue, memory, tables) -> {
      boolean narrow = false;
      for (Map.Entry<List<RowFormat>, GraphRun> run : runs.entrySet()) {
        narrow |=
            setting.model.withPlan(
                leg,
                run.getKey(),
                setting.widened,
                queue,
                plan -> {
                  run.getValue().enqueue(queue, plan, memory, tables, arenaLimit, this::arena);
                  return plan.canOverflow();
                });
      }
      if (narrow) {
        search.run(queue, memory, tables);
      }
    });
  }

  private void download(Queue queue, DeviceBuffer memory) {
    Copies results = new Copies();
    List<Slot> sorted =
        slots.stream()
            .flatMap(List::stream)
            .sorted(Comparator.comparingLong(Slot::offset))
            .toList();
    Iterator<Staging.Span> spans = results.receive(sorted, setting.staging).iterator();
    results.download(queue, memory);
    Map<Long, Batch.Result> placed = new HashMap<>();
    sorted.forEach(
        slot -> placed.put(slot.offset(), new Batch.Result(slot.format(), spans.next().view())));
    for (int row = 0; row < rows.size(); row++) {
      rows.get(row).results = slots.get(row).stream().map(Slot::offset).map(placed::get).toList();
    }
  }

  private interface SlotVisitor {
    void visit(int row, int index, Slot slot);
  }

  private void forEachSlot(SlotVisitor visitor) {
    for (int row = 0; row < slots.size(); row++) {
      for (int index = 0; index < slots.get(row).size(); index++) {
        visitor.visit(row, index, slots.get(row).get(index));
      }
    }
  }

  private Slot replace(int row, int index, RowFormat format) {
    Slot slot = new Slot(format, script.reserve(format.bytes()));
    slots.get(row).set(index, slot);
    return slot;
  }

  /** Graphs run one after another, so they share an arena until one needs more. */
  private Region arena(long bytes) {
    if (arena == null || arena.bytes() < bytes) {
      arenaAsked = bytes;
      arena = borrow(bytes);
    }
    return arena.start();
  }

  private DeviceBuffer borrow(long bytes) {
    Lease<DeviceBuffer> lease = setting.context.borrow(bytes);
    borrowed.add(lease);
    return lease.buffer();
  }
}
