package io.convoy.engine;

import static io.convoy.kernels.Ints.roundUp;
import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Graph;
import io.convoy.image.Pixels;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Lease;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way through a graph, in any mixture of sizes. One thread uses a batch: it adds
 * rows, starts them, is free while the device works, reads the results, and clears it for reuse.
 */
public final class Batch implements AutoCloseable {
  /** The most bytes in one row's input or result. Keep a whole batch below this too. */
  public static final int MAX_BYTES = 1_000_000_000;

  /** One row's result: little-endian and row-major, valid until the batch is cleared. */
  public record Result(TensorType type, ByteBuffer data) {}

  /** The rows of one format, whose results lie together. */
  private static final class Group {
    final TensorType result;
    final List<Integer> starts = new ArrayList<>();
    int resultsAt;

    Group(TensorType result) {
      this.result = result;
    }
  }

  private record Member(Group group, int position) {}

  private final Queue queue;
  private final Context context;
  private final PreparedModel model;
  private final Runnable release;
  private final Map<RowFormat, Group> groups = new LinkedHashMap<>();
  private final List<Member> members = new ArrayList<>();
  private final List<Lease<DeviceBuffer>> borrowed = new ArrayList<>();
  private @Nullable Staging staging;
  private @Nullable Graph graph;
  private @Nullable DeviceBuffer pendingResults;
  private @Nullable DeviceBuffer scratch;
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
   * Adds a row, whose bytes {@code writer} puts straight into pinned memory.
   *
   * @return the row's number in this batch
   * @throws BadInputException if the graph cannot take the row, which leaves the batch as it was
   */
  public int add(RowFormat format, Consumer<ByteBuffer> writer) {
    Group group = groups.containsKey(format) ? groups.get(format) : newGroup(format);
    int start = staging().used();
    try {
      writer.accept(staging().append((int) format.bytes()));
    } catch (BadInputException e) {
      staging().truncate(start);
      throw e;
    }
    groups.put(format, group);
    members.add(new Member(group, group.starts.size()));
    group.starts.add(start);
    bytes += format.bytes() + group.result.bytes();
    return members.size() - 1;
  }

  public int add(Pixels image) {
    return add(
        new RowFormat.OfImage(image.height(), image.width(), image.order()),
        to -> to.put(image.data()));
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
    DeviceBuffer starts = borrow(4L * members.size());
    queue.write(layOutGroups(), starts.start());
    DeviceBuffer results = borrow(resultBytes);
    int firstRow = 0;
    for (Map.Entry<RowFormat, Group> entry : groups.entrySet()) {
      Group group = entry.getValue();
      int first = firstRow;
      model.withPlan(
          entry.getKey(), queue, plan -> enqueue(plan, group, input, starts, first, results));
      firstRow += group.starts.size();
    }
    queue.flush();
    pendingResults = results;
  }

  /** A started row's result. The first call waits for the device. */
  public Result result(int row) {
    if (pendingResults != null) {
      staging().truncate(0);
      queue.read(pendingResults.start(), staging().append(resultBytes));
      returnDeviceMemory();
    }
    Member member = members.get(row);
    int size = (int) member.group.result.bytes();
    return new Result(
        member.group.result,
        staging().slice(member.group.resultsAt + member.position * size, size));
  }

  /** How many kernels this batch has launched since it was opened. */
  public long launches() {
    return queue.launches();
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

  private Group newGroup(RowFormat format) {
    if (graph == null) {
      graph = model.graph();
    }
    TensorType input = format.type(graph.imageLayout());
    TensorType result = graph.outputType(input);
    require(
        Math.max(format.bytes(), result.bytes()) <= MAX_BYTES,
        "Cannot process a row of %s: it or its result, %s, exceeds the %s bytes that a row may hold. Use smaller images, a larger stride or fewer filters",
        input,
        result,
        MAX_BYTES);
    return new Group(result);
  }

  /** Decides where each group's results go, and lists where its rows start. */
  private ByteBuffer layOutGroups() {
    ByteBuffer starts = ByteBuffer.allocate(4 * members.size()).order(ByteOrder.LITTLE_ENDIAN);
    resultBytes = 0;
    for (Group group : groups.values()) {
      group.starts.forEach(starts::putInt);
      group.resultsAt = resultBytes;
      resultBytes =
          Math.toIntExact(
              roundUp(resultBytes + group.starts.size() * group.result.bytes(), Region.ALIGNMENT));
    }
    return starts.flip();
  }

  private void enqueue(
      Plan plan,
      Group group,
      DeviceBuffer input,
      DeviceBuffer starts,
      int firstRow,
      DeviceBuffer results) {
    int rows = group.starts.size();
    int atOnce = plan.rowsAtOnce(context.device(), rows);
    Region arena = scratch(plan.scratchBytes(atOnce)).start();
    for (int done = 0; done < rows; done += atOnce) {
      Region output = results.start().plus(group.resultsAt + done * group.result.bytes());
      plan.run(
          queue,
          new Frame(
              Math.min(atOnce, rows - done),
              input,
              starts,
              firstRow + done,
              output,
              arena,
              arena.plus(atOnce * plan.bytesPerRow())));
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
  }

  private Staging staging() {
    if (staging == null) {
      staging = new Staging(context);
    }
    return staging;
  }
}
