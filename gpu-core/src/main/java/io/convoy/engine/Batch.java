package io.convoy.engine;

import static io.convoy.kernels.Ints.roundUp;
import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import io.convoy.graph.Graph;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Lease;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.TensorType;
import io.convoy.tuning.Trial;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way through a graph, in any mixture of sizes. One thread uses a batch: it adds
 * rows, starts them, is free while the device works, reads the results, and clears it for reuse.
 */
public final class Batch implements AutoCloseable {
  /** The most bytes in one row's inputs or results. Keep a whole batch below this too. */
  public static final int MAX_BYTES = 1_000_000_000;

  /** One of a row's results: little-endian and row-major, valid until the batch is cleared. */
  public record Result(TensorType type, ByteBuffer data) {}

  /** The rows of one format. Each of their results lies together. */
  private static final class Group {
    final List<TensorType> results;
    final List<int[]> starts = new ArrayList<>();
    final int[] resultsAt;
    int firstStart;

    Group(List<TensorType> results) {
      this.results = results;
      resultsAt = new int[results.size()];
    }
  }

  private record Member(Group group, int position) {}

  private final Queue queue;
  private final Context context;
  private final PreparedModel model;
  private final Runnable release;
  private final Map<List<RowFormat>, Group> groups = new LinkedHashMap<>();
  private final List<Member> members = new ArrayList<>();
  private final List<Lease<DeviceBuffer>> borrowed = new ArrayList<>();
  private @Nullable Staging staging;

  private @Nullable DeviceBuffer pendingResults;
  private @Nullable DeviceBuffer scratch;
  private @Nullable Runnable work;
  private int resultBytes;
  private long bytes;
  private boolean closed;

  Batch(Queue queue, PreparedModel model, Runnable release) {
    this.queue = queue;
    this.model = model;
    this.release = release;
    context = queue.context();
  }

  /**
   * Adds a row, and returns its number in this batch.
   *
   * @throws BadInputException if the graph cannot take the row, which leaves the batch as it was
   */
  public int add(List<RowPart> row) {
    Graph graph = model.graph();
    List<Staged> parts = row.stream().map(part -> Staged.of(part, graph)).toList();
    List<RowFormat> formats = parts.stream().map(Staged::format).toList();
    Group group =
        groups.containsKey(formats) ? groups.get(formats) : new Group(model.resultsOf(formats));
    long in = parts.stream().mapToLong(Staged::bytes).sum();
    long out = group.results.stream().mapToLong(TensorType::bytes).sum();
    require(
        Math.max(in, out) <= MAX_BYTES,
        "Cannot process a row of %s bytes with the result %s: each may hold up to %s bytes. Use smaller images, a larger stride or fewer filters",
        in,
        group.results,
        MAX_BYTES);
    int[] starts = stage(parts);
    groups.put(formats, group);
    members.add(new Member(group, group.starts.size()));
    group.starts.add(starts);
    bytes += in + out;
    return members.size() - 1;
  }

  /** The size of the rows so far and of their results. */
  public long bytes() {
    return bytes;
  }

  /** Uploads the rows and sets the device to work. */
  public void start() {
    if (members.isEmpty()) {
      return;
    }
    int inputBytes = staging().used();
    DeviceBuffer input = borrow(inputBytes);
    queue.write(staging().slice(0, inputBytes), input.start());
    ByteBuffer table = layOutGroups();
    DeviceBuffer starts = borrow(table.remaining());
    queue.write(table, starts.start());
    DeviceBuffer results = borrow(resultBytes);
    work =
        () ->
            groups.forEach(
                (formats, group) ->
                    model.withPlan(
                        formats, queue, plan -> enqueue(plan, group, input, starts, results)));
    work.run();
    queue.flush();
    pendingResults = results;
  }

  /**
   * Times the device's part, by repeating it. Call it after {@link #start} and before any result.
   */
  public double secondsOnDevice() {
    return Trial.secondsPerCall(queue, requireNonNull(work), 0.1);
  }

  /** A started row's results. The first call waits for the device. */
  public List<Result> results(int row) {
    if (pendingResults != null) {
      staging().truncate(0);
      queue.read(pendingResults.start(), staging().append(resultBytes));
      returnDeviceMemory();
    }
    Member member = members.get(row);
    List<Result> results = new ArrayList<>();
    for (TensorType type : member.group.results) {
      int size = (int) type.bytes();
      results.add(
          new Result(
              type,
              staging()
                  .slice(member.group.resultsAt[results.size()] + member.position * size, size)));
    }
    return results;
  }

  /** How rows of a format are run, which prepares the model for them. */
  public Engine.Summary summarize(List<RowFormat> row) {
    List<Engine.Summary> summary = new ArrayList<>();
    model.withPlan(row, queue, plan -> summary.add(plan.summary()));
    return summary.get(0);
  }

  public void clear() {
    returnDeviceMemory();
    staging().truncate(0);
    groups.clear();
    members.clear();
    bytes = 0;
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try {
      queue.close();
    } finally {
      borrowed.forEach(Lease::close);
      if (staging != null) {
        staging.close();
      }
      release.run();
    }
  }

  private int[] stage(List<Staged> parts) {
    int[] starts = new int[parts.size()];
    try {
      for (int i = 0; i < starts.length; i++) {
        starts[i] = staging().used();
        parts.get(i).writer().accept(staging().append((int) parts.get(i).bytes()));
      }
    } catch (BadInputException e) {
      staging().truncate(starts[0]);
      throw e;
    }
    return starts;
  }

  /** Decides where each group's results go, and lists where its rows start, input by input. */
  private ByteBuffer layOutGroups() {
    int inputs = members.get(0).group.starts.get(0).length;
    ByteBuffer table =
        ByteBuffer.allocate(4 * inputs * members.size()).order(ByteOrder.LITTLE_ENDIAN);
    resultBytes = 0;
    for (Group group : groups.values()) {
      group.firstStart = table.position() / 4;
      IntStream.range(0, inputs)
          .forEach(input -> group.starts.forEach(row -> table.putInt(row[input])));
      for (int i = 0; i < group.resultsAt.length; i++) {
        group.resultsAt[i] = resultBytes;
        resultBytes =
            Math.toIntExact(
                roundUp(
                    resultBytes + group.starts.size() * group.results.get(i).bytes(),
                    Region.ALIGNMENT));
      }
    }
    return table.flip();
  }

  private void enqueue(
      Plan plan, Group group, DeviceBuffer input, DeviceBuffer starts, DeviceBuffer results) {
    int rows = group.starts.size();
    int atOnce = plan.rowsAtOnce(context.device(), rows);
    Region arena = scratch(plan.arenaBytes(atOnce) + plan.workspaceBytes(atOnce)).start();
    for (int done = 0; done < rows; done += atOnce) {
      int first = done;
      List<Integer> firstStarts =
          IntStream.range(0, group.starts.get(0).length)
              .mapToObj(i -> group.firstStart + i * rows + first)
              .toList();
      List<Region> outputs =
          IntStream.range(0, group.resultsAt.length)
              .mapToObj(
                  i ->
                      results
                          .start()
                          .plus(group.resultsAt[i] + first * group.results.get(i).bytes()))
              .toList();
      plan.run(
          queue,
          new Frame(
              Math.min(atOnce, rows - done),
              input,
              starts,
              firstStarts,
              outputs,
              arena,
              arena.plus(plan.arenaBytes(atOnce))));
    }
  }

  /** Groups run one after another, so they share scratch memory until one needs more. */
  private DeviceBuffer scratch(long size) {
    if (scratch == null || scratch.bytes() < size) {
      scratch = borrow(size);
    }
    return scratch;
  }

  private DeviceBuffer borrow(long size) {
    Lease<DeviceBuffer> lease = context.borrow(size);
    borrowed.add(lease);
    return lease.buffer();
  }

  private void returnDeviceMemory() {
    queue.finish();
    borrowed.forEach(Lease::close);
    borrowed.clear();
    pendingResults = null;
    scratch = null;
    work = null;
  }

  private Staging staging() {
    if (staging == null) {
      staging = new Staging(context);
    }
    return staging;
  }
}
