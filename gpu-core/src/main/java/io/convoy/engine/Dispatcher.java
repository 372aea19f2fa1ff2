package io.convoy.engine;

import io.convoy.graph.RowFormat;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceException;
import io.convoy.runtime.Queue;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends flights to the lanes, and tries again with less when the device runs out of memory. */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

  private final Context context;
  private final Lanes lanes;
  private final Allowance allowance;
  private final long rowBytes;
  private final long mostRowBytes;
  private final long arenaBytes;
  private final Runnable relief;
  private volatile boolean broken;

  /** {@code relief} frees whatever is idle. */
  Dispatcher(Context context, MemoryBudget budget, Runnable relief) {
    this.context = context;
    this.relief = relief;
    lanes = new Lanes(context);
    allowance = new Allowance(budget.pinnedBytes());
    rowBytes = budget.rowBytes(context.device());
    mostRowBytes = budget.mostRowBytes(context.device());
    arenaBytes = budget.arenaBytes(context.device());
  }

  Context context() {
    return context;
  }

  Allowance allowance() {
    return allowance;
  }

  /** The device memory that a batch's rows should keep within. */
  long rowBytes() {
    return rowBytes;
  }

  /** What they may take where that is much faster. */
  long mostRowBytes() {
    return mostRowBytes;
  }

  boolean isBroken() {
    return broken;
  }

  Lanes.Ticket<Batch.Timing> submit(Flight.Setting setting, List<StagedRow> rows) {
    Flight flight = new Flight(setting, rows);
    return onLane(queue -> fly(queue, flight, arenaBytes, /* last= */ false));
  }

  double secondsOnDevice(Flight flight) {
    return onLane(queue -> flight.secondsOnDevice(queue, arenaBytes)).await();
  }

  Engine.Summary summarize(PreparedModel model, List<RowFormat> inputs) {
    Leg.Operators first =
        (Leg.Operators)
            model.legs().stream().filter(Leg.Operators.class::isInstance).findFirst().orElseThrow();
    return onLane(queue -> model.withPlan(first, inputs, false, queue, Plan::summary)).await();
  }

  /** Tries an allocation again once idle memory has been freed. */
  <T> T withRelief(Supplier<T> allocation) {
    return watched(() -> {
      try {
        return allocation.get();
      } catch (DeviceException e) {
        relieve(e);
        return allocation.get();
      }
    });
  }

  void close() {
    lanes.close();
  }

  private Batch.Timing fly(Queue queue, Flight flight, long arena, boolean last) {
    try {
      return flight.fly(queue, arena);
    } catch (DeviceException e) {
      relieve(e);
      if (last) {
        throw new DeviceException(e.kind(), flight.describeNeed() + ". " + e.getMessage(), e);
      }
      List<Flight> halves = flight.halves();
      return halves.stream()
          .map(half -> fly(queue, half, arena / 2, /* last= */ halves.size() == 1))
          .reduce(Batch.Timing.NONE, Batch.Timing::plus);
    }
  }

  private void relieve(DeviceException failure) {
    if (failure.kind() == DeviceException.Kind.FAULT) {
      throw failure;
    }
    LOG.warn(
        "{} is short of memory, so Convoy frees what is idle: {}",
        context.device(),
        failure.getMessage());
    relief.run();
  }

  private <T> Lanes.Ticket<T> onLane(Function<Queue, T> work) {
    return lanes.submit(queue -> watched(() -> work.apply(queue)));
  }

  private <T> T watched(Supplier<T> work) {
    try {
      return work.get();
    } catch (DeviceException e) {
      if (e.kind() != DeviceException.Kind.OUT_OF_MEMORY) {
        broken = true;
      }
      throw e;
    }
  }
}
