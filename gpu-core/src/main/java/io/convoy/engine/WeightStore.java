package io.convoy.engine;

import static java.util.Objects.requireNonNull;

import io.convoy.graph.node.Filters;
import io.convoy.graph.node.Folder;
import io.convoy.graph.node.Node;
import io.convoy.ops.Convolution;
import io.convoy.ops.PreparedWeights;
import io.convoy.runtime.Queue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A model's weights on the device, prepared once for each layout that its plans ask for. */
final class WeightStore implements AutoCloseable {
  private record Key(Object layer, Object layout) {}

  /** Weights that are ready by the time a plan runs. */
  static final class Entry {
    private @Nullable PreparedWeights weights;

    PreparedWeights get() {
      return requireNonNull(weights);
    }
  }

  private record Request(Entry entry, Filters filters, Convolution convolution) {}

  private final Map<Key, Entry> entries = new HashMap<>();
  private final Deque<Request> requests = new ArrayDeque<>();
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong preparations;

  WeightStore(AtomicLong preparations) {
    this.preparations = preparations;
  }

  /** Preparation waits for {@link #prepareRequested}, so that all programs compile meanwhile. */
  Entry request(Filters filters, Convolution convolution) {
    Entry entry =
        entries.computeIfAbsent(
            new Key(filters.identity(), convolution.weightsLayout()), key -> new Entry());
    requests.add(new Request(entry, filters, convolution));
    return entry;
  }

  void prepareRequested(Queue queue) {
    for (Request request = requests.poll(); request != null; request = requests.poll()) {
      if (request.entry.weights == null) {
        Folder folder = new Folder();
        Node bias = request.filters.bias();
        request.entry.weights =
            request.convolution.prepare(
                queue,
                folder.value(request.filters.weights()),
                bias == null ? null : folder.value(bias));
        preparations.incrementAndGet();
        bytes.addAndGet(request.entry.weights.bytes());
      }
    }
  }

  /** For a plan that has failed. */
  void dropRequests() {
    requests.clear();
  }

  /** Safe to call from any thread. */
  long bytes() {
    return bytes.get();
  }

  @Override
  public void close() {
    entries.values().stream()
        .filter(entry -> entry.weights != null)
        .forEach(entry -> entry.get().close());
  }
}
