package io.convoy.engine;

import io.convoy.graph.RowFormat;
import io.convoy.graph.Stage;
import io.convoy.image.Pixels;
import io.convoy.runtime.Device;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way through a pipeline, in any mixture of sizes. One thread uses a batch: it adds
 * rows, starts them, is free while the device works, reads the results, and clears it for reuse.
 */
public final class Batch implements AutoCloseable {
  /** The most bytes in one row's inputs or results. */
  public static final int MAX_BYTES = 1_000_000_000;

  /** One of a row's results, little-endian and row-major. An image has blue first. */
  public record Result(RowFormat format, ByteBuffer data) {
    /** For a result that is a tensor. */
    public TensorType type() {
      return ((RowFormat.OfTensor) format).type();
    }
  }

  /** Nanoseconds spent on decoding and staging, on copies, and on waiting for kernels. */
  public record Timing(long host, long transfer, long device) {
    static final Timing NONE = new Timing(0, 0, 0);

    Timing plus(Timing other) {
      return new Timing(host + other.host, transfer + other.transfer, device + other.device);
    }
  }

  private final Dispatcher dispatcher;
  private final Flight.Setting setting;
  private final Stage.Reading reading;
  private final Decoders decoders;
  private final Allowance.Share share;
  private final Runnable release;
  private final List<StagedRow> rows = new ArrayList<>();
  private final Map<Boolean, Reruns> rerunsByWidth = new HashMap<>();
  private Lanes.@Nullable Ticket<Timing> ticket;
  private Timing flown = Timing.NONE;
  private long maxBytes = MAX_BYTES;
  private long hostNanos;
  private long hostBytes;
  private long deviceBytes;
  private long lastHostBytes;
  private long lastDeviceBytes;
  private boolean closed;

  Batch(Dispatcher dispatcher, PreparedModel model, boolean widened, Runnable release) {
    this.dispatcher = dispatcher;
    this.release = release;
    setting =
        new Flight.Setting(dispatcher.context(), model, new Staging(dispatcher.context()), widened);
    reading = model.pipeline().reading();
    share = dispatcher.allowance().newShare();
    decoders = new Decoders(dispatcher.context().target().isCpu() ? device().computeUnits() : 1);
  }

  /** Sets the bytes of inputs and results at which the batch has no more room. */
  public void limitTo(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /**
   * Adds a row, and returns its number in this batch. If the budget of pinned memory is spent, a
   * thread that holds none of it waits its turn.
   *
   * @throws BadInputException if the pipeline cannot take the row, which is then not added
   */
  public int add(List<RowPart> row) {
    share.growTo(hostBytes + Math.max(1, lastHostBytes));
    long start = System.nanoTime();
    try {
      List<Staged> parts = new ArrayList<>(row.size());
      for (RowPart part : row) {
        parts.add(Staged.preferringDevice(part, reading, setting.context().target()));
      }
      Load load = Load.of(parts, setting.model());
      return !load.decodes() || decoders.beatTheHost(capacityFor(load))
          ? stage(load)
          : stage(row.stream().map(part -> Staged.onHost(part, reading)).toList());
    } finally {
      hostNanos += System.nanoTime() - start;
    }
  }

  /** Whether one more row like the last would keep within the limit and the engine's budgets. */
  public boolean hasRoom() {
    long total = hostBytes + lastHostBytes;
    return total <= maxBytes
        && share.canHold(total)
        && deviceBytes + lastDeviceBytes
            <= (decoders.wantMore() ? dispatcher.mostRowBytes() : dispatcher.rowBytes());
  }

  /** Whether the budget of pinned memory has room for such a row in another batch. */
  public boolean leavesRoom() {
    return dispatcher.allowance().hasFree(lastHostBytes);
  }

  /** Hands the rows to the device, and returns at once. */
  public void start() {
    long start = System.nanoTime();
    List<StagedRow> waiting = waiting();
    if (!waiting.isEmpty()) {
      ticket = dispatcher.submit(setting, waiting);
    }
    hostNanos += System.nanoTime() - start;
  }

  /**
   * A started row's results, valid until the next call. The first call waits for the device.
   *
   * @throws BadInputException if the row's file proves to be damaged
   */
  public List<Result> results(int index) {
    if (ticket != null) {
      flown = ticket.await();
      ticket = null;
    }
    StagedRow row = rows.get(index);
    if (row.flags == 0) {
      return row.results;
    }
    // A file that the device gave up on leaves rubbish, whose overflow means nothing.
    boolean widened = setting.widened() || row.flags == StagedRow.OVERFLOWED;
    return rerunsByWidth
        .computeIfAbsent(widened, key -> new Reruns(helper(widened), reading))
        .results(rows.subList(index, rows.size()));
  }

  /** For the rows so far; the device's part counts once a result has been read. */
  public Timing timing() {
    return flown.plus(new Timing(hostNanos, 0, 0));
  }

  /** How many rows the device handed back, to be decoded on the host or computed in tf32. */
  public int reruns() {
    return (int) rows.stream().filter(row -> row.flags != 0).count();
  }

  public Device device() {
    return setting.context().device();
  }

  /** Times the kernels for the rows so far, by repeating them. Call it before {@link #start}. */
  public double secondsOnDevice() {
    return dispatcher.secondsOnDevice(new Flight(setting, waiting()));
  }

  /** How the first graph runs on tensors of these formats, which prepares it for them. */
  public Engine.Summary summarize(List<RowFormat> inputs) {
    return dispatcher.summarize(setting.model(), inputs);
  }

  /** Drops the rows, after any transfer of theirs that is under way. */
  public void clear() {
    if (ticket != null) {
      ticket.abandon();
      ticket = null;
    }
    rerunsByWidth.values().forEach(Reruns::close);
    rerunsByWidth.clear();
    setting.staging().clear();
    share.release();
    rows.clear();
    flown = Timing.NONE;
    hostNanos = 0;
    hostBytes = 0;
    deviceBytes = 0;
    decoders.clear();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      clear();
      share.close();
      release.run();
    }
  }

  int stage(List<Staged> parts) {
    return stage(Load.of(parts, setting.model()));
  }

  private int stage(Load load) {
    lastHostBytes = load.hostBytes();
    lastDeviceBytes = load.deviceBytes();
    if (rows.isEmpty() && !share.canHold(lastHostBytes)) {
      share.release(); // So that it may wait.
    }
    share.growTo(hostBytes + lastHostBytes);

    rows.add(
        goesWhole(load)
            ? pinned(load.parts(), load.route())
            : inStrips(load.parts(), load.route()));
    hostBytes += lastHostBytes;
    deviceBytes += lastDeviceBytes;
    if (load.decodes()) {
      decoders.add(lastDeviceBytes);
    }
    return rows.size() - 1;
  }

  /** How many such rows a batch can hold. */
  private long capacityFor(Load load) {
    return Math.min(
        Math.max(1, Math.min(maxBytes, share.fairBytes()) / load.hostBytes()),
        dispatcher.mostRowBytes() / load.deviceBytes());
  }

  /** A graph's own tensors grow with the row too, so it leaves less room. */
  private boolean goesWhole(Load load) {
    return load.deviceBytes() <= dispatcher.rowBytes()
        || (load.deviceBytes() <= dispatcher.mostRowBytes()
            && setting.model().legs().stream().noneMatch(Leg.Operators.class::isInstance));
  }

  private StagedRow pinned(List<Staged> parts, Route route) {
    List<StagedRow.Part> pinned = new ArrayList<>(parts.size());
    for (Staged part : parts) {
      Staging.Span span = dispatcher.withRelief(() -> setting.staging().append((int) part.bytes()));
      part.writer().accept(span.view());
      pinned.add(new StagedRow.Part(part.format(), part.encoded(), span));
    }
    StagedRow row = new StagedRow(pinned, route);
    StagedRow.Part first = pinned.get(0);
    if (route.isEmpty() && first.encoded() == null) {
      row.results = List.of(new Result(first.format(), first.span().view()));
    }
    return row;
  }

  /** Computes the row now, if its pipeline can work in strips. */
  private StagedRow inStrips(List<Staged> parts, Route route) {
    OptionalInt reach = setting.model().pipeline().reach();
    Supplier<Pixels> image = parts.get(0).pixels();
    if (reach.isEmpty() || image == null || route.isEmpty()) {
      return pinned(parts, route);
    }
    Pixels pixels = image.get();
    Route decoded =
        setting
            .model()
            .routeOf(
                List.of(new RowFormat.OfImage(pixels.height(), pixels.width(), pixels.order())));
    StagedRow row = new StagedRow(List.of(), decoded);
    try (Batch strips = helper(setting.widened())) {
      row.results =
          List.of(new Strips(pixels, decoded, reach.getAsInt()).run(strips, dispatcher.rowBytes()));
    }
    return row;
  }

  private List<StagedRow> waiting() {
    return rows.stream().filter(StagedRow::needsDevice).toList();
  }

  private Batch helper(boolean widened) {
    return new Batch(dispatcher, setting.model(), widened, () -> {});
  }
}
