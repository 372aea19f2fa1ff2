package io.convoy.engine;

import static java.util.Objects.requireNonNull;

import io.convoy.graph.Pipeline;
import io.convoy.graph.RowFormat;
import io.convoy.graph.Stage;
import io.convoy.ops.image.ImagePass;
import io.convoy.runtime.Queue;
import io.convoy.tensor.BadInputException;
import io.convoy.tuning.Chooser;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A pipeline with its weights on the device and its recent plans, shared by every task. */
final class PreparedModel implements AutoCloseable {
  private static final int MAX_PLANS = 256;
  private static final int MAX_ROUTES = 4096;

  private record Loaded(Pipeline pipeline, List<Leg> legs) {}

  private record PlanKey(int graph, List<RowFormat> inputs, boolean widened) {}

  private final Chooser chooser;
  private final WeightStore weights;
  private final Map<PlanKey, Plan> plans = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<PlanKey, List<RowFormat>> graphResults = new ConcurrentHashMap<>();
  private final Map<List<RowFormat>, Route> routes = new ConcurrentHashMap<>();

  // Its own lock, so that tasks can open batches while a plan is being made.
  private final Object loading = new Object();

  private volatile @Nullable Loaded loaded;

  PreparedModel(Chooser chooser, WeightStore weights) {
    this.chooser = chooser;
    this.weights = weights;
  }

  /** Keeps no hold on the source, which may hold a whole query and with it a broadcast. */
  void loadOnce(Supplier<? extends Stage> source) {
    synchronized (loading) {
      if (loaded == null) {
        Pipeline pipeline = Pipeline.of(List.of(source.get()));
        loaded = new Loaded(pipeline, Leg.of(pipeline));
      }
    }
  }

  Pipeline pipeline() {
    return requireNonNull(loaded).pipeline;
  }

  List<Leg> legs() {
    return requireNonNull(loaded).legs;
  }

  /** Throws {@link BadInputException} if some stage cannot take what reaches it. */
  Route routeOf(List<RowFormat> inputs) {
    return remembered(routes, inputs, () -> trace(inputs));
  }

  /**
   * Lets {@code user} enqueue a graph's plan. The lock keeps the plan from being closed meanwhile;
   * after that, OpenCL keeps what queued work needs.
   *
   * @param widened whether tf32 stands in for fp16
   */
  synchronized <T> T withPlan(
      Leg.Operators leg,
      List<RowFormat> inputs,
      boolean widened,
      Queue queue,
      Function<Plan, T> user) {
    Plan plan =
        plans.computeIfAbsent(
            new PlanKey(leg.number(), inputs, widened),
            key -> Planner.plan(leg.graph(), inputs, widened, queue, chooser, weights));
    if (plans.size() > MAX_PLANS) {
      requireNonNull(plans.remove(plans.keySet().iterator().next())).close();
    }
    return user.apply(plan);
  }

  long bytes() {
    return weights.bytes();
  }

  @Override
  public synchronized void close() {
    plans.values().forEach(Plan::close);
    weights.close();
  }

  private Route trace(List<RowFormat> inputs) {
    List<List<RowFormat>> formats = new ArrayList<>(List.of(inputs));
    long bytes = 0;
    for (Leg leg : legs()) {
      List<RowFormat> before = formats.get(formats.size() - 1);
      List<RowFormat> after = new ArrayList<>();
      if (leg instanceof Leg.Operators operators) {
        // Images of many sizes often reach a graph in one, and checking a graph is slow.
        after.addAll(
            remembered(
                graphResults,
                new PlanKey(operators.number(), before, false),
                () -> operators.graph().resultsOf(before)));
        bytes += bytesOf(after);
      } else if (leg instanceof Leg.Step step) {
        for (RowFormat input : before) {
          RowFormat result =
              step.imagesOnly() && input instanceof RowFormat.OfTensor
                  ? input
                  : step.step().resultOf(input);
          bytes +=
              step.skips(input) ? 0 : result.bytes() + ImagePass.scratchBytes(step.step(), input);
          after.add(result);
        }
      }
      formats.add(List.copyOf(after));
    }
    return new Route(
        formats, bytes + bytesOf(inputs), bytesOf(formats.get(formats.size() - 1)), bytes == 0);
  }

  private static long bytesOf(List<RowFormat> formats) {
    return formats.stream().mapToLong(RowFormat::bytes).sum();
  }

  private static <K, V> V remembered(Map<K, V> cache, K key, Supplier<V> maker) {
    V known = cache.get(key);
    if (known != null) {
      return known;
    }
    if (cache.size() > MAX_ROUTES) {
      cache.clear();
    }
    return cache.computeIfAbsent(key, unused -> maker.get());
  }
}
