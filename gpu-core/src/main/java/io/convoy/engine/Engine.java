package io.convoy.engine;

import io.convoy.graph.Stage;
import io.convoy.runtime.Closing;
import io.convoy.runtime.Context;
import io.convoy.tuning.Chooser;
import io.convoy.tuning.TuningFile;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Runs pipelines on one device. It is thread-safe, and keeps recently used models prepared. */
public final class Engine implements AutoCloseable {
  private static final int MAX_MODELS = 64;

  /**
   * How rows of one format are run.
   *
   * @param steps the kind of each, such as conv, map, reduce, resample or copy
   * @param arenaBytes the memory that a row's tensors take
   * @param mostAliveBytes the size of the largest set of them that is alive at once
   */
  public record Summary(List<String> steps, long arenaBytes, long mostAliveBytes) {}

  private final Context context;
  private final Chooser chooser;
  private final Dispatcher dispatcher;
  private final long modelBudget;
  private final AtomicLong preparations = new AtomicLong();
  private final Map<String, PreparedModel> models = new LinkedHashMap<>(16, 0.75f, true);
  private final List<PreparedModel> inUse = new ArrayList<>();
  private boolean closed;

  /** Takes over the context, and closes it in the end. */
  public Engine(Context context, List<TuningFile> tuning) {
    this(context, tuning, MemoryBudget.defaultFor(context.device()));
  }

  public Engine(Context context, List<TuningFile> tuning, MemoryBudget budget) {
    this.context = context;
    chooser = new Chooser(context, tuning);
    dispatcher = new Dispatcher(context, budget, this::freeWhatIsIdle);
    modelBudget = budget.modelBytes(context.device());
    context.limitPools(budget.pooledBytes(context.device()), budget.pinnedBytes());
  }

  public Context context() {
    return context;
  }

  public Chooser chooser() {
    return chooser;
  }

  /**
   * Opens a batch, which the caller closes.
   *
   * @param key identifies the stage by its content
   * @param stage is called only if no model is prepared under the key
   */
  public Batch newBatch(String key, Supplier<? extends Stage> stage) {
    PreparedModel model = acquire(key);
    try {
      model.loadOnce(stage);
    } catch (Throwable e) { // Spark throws checked exceptions that it does not declare.
      release(model);
      throw e;
    }
    return new Batch(dispatcher, model, false, () -> release(model));
  }

  /** How many times some layer's weights have been laid out on the device. */
  public long preparations() {
    return preparations.get();
  }

  public synchronized int preparedModels() {
    return models.size();
  }

  /** Whether the device has failed in a way that calls for a new context, and so a new engine. */
  public boolean isBroken() {
    return dispatcher.isBroken();
  }

  /** Frees everything, as soon as the last open batch has closed. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      tidy();
    }
  }

  private synchronized PreparedModel acquire(String key) {
    if (closed) {
      throw new IllegalStateException("The engine is closed");
    }
    PreparedModel model =
        models.computeIfAbsent(
            key, unused -> new PreparedModel(chooser, new WeightStore(preparations)));
    inUse.add(model);
    return model;
  }

  private synchronized void release(PreparedModel model) {
    inUse.remove(model);
    context.trimPools();
    tidy();
  }

  private synchronized void freeWhatIsIdle() {
    evictWhile(() -> true);
    context.emptyPools();
  }

  private void tidy() {
    evictWhile(() -> closed || isOverBudget());
    if (closed && inUse.isEmpty()) {
      Closing.all(List.of(dispatcher::close, context::close));
    }
  }

  private void evictWhile(BooleanSupplier needed) {
    Iterator<PreparedModel> oldestFirst = models.values().iterator();
    while (oldestFirst.hasNext() && needed.getAsBoolean()) {
      PreparedModel model = oldestFirst.next();
      if (!inUse.contains(model)) {
        oldestFirst.remove();
        model.close();
      }
    }
  }

  /** One model may exceed the budget: evicting it would prepare it again for every task. */
  private boolean isOverBudget() {
    return models.size() > MAX_MODELS
        || (models.size() > 1
            && models.values().stream().mapToLong(PreparedModel::bytes).sum() > modelBudget);
  }
}
