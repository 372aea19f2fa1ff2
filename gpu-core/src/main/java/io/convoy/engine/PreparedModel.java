package io.convoy.engine;

import static java.util.Objects.requireNonNull;

import io.convoy.graph.Graph;
import io.convoy.runtime.Queue;
import io.convoy.tuning.Chooser;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A graph with its weights on the device and its recent plans, shared by every task. */
final class PreparedModel implements AutoCloseable {
  private static final int MAX_PLANS = 256;

  private final Supplier<Graph> source;
  private final Chooser chooser;
  private final WeightStore weights;
  private final Map<RowFormat, Plan> plans = new LinkedHashMap<>(16, 0.75f, true);
  private @Nullable Graph graph;

  PreparedModel(Supplier<Graph> source, Chooser chooser, WeightStore weights) {
    this.source = source;
    this.chooser = chooser;
    this.weights = weights;
  }

  synchronized Graph graph() {
    if (graph == null) {
      graph = source.get();
    }
    return graph;
  }

  /**
   * Lets {@code user} enqueue the plan for a format. The lock keeps the plan from being closed
   * meanwhile; after that, OpenCL keeps what queued work needs.
   */
  synchronized void withPlan(RowFormat format, Queue queue, Consumer<Plan> user) {
    user.accept(
        plans.computeIfAbsent(
            format, key -> new Planner(queue, chooser, weights).plan(graph(), format)));
    if (plans.size() > MAX_PLANS) {
      requireNonNull(plans.remove(plans.keySet().iterator().next())).close();
    }
  }

  long bytes() {
    return weights.bytes();
  }

  @Override
  public synchronized void close() {
    plans.values().forEach(Plan::close);
    weights.close();
  }
}
