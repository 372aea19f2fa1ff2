package io.convoy.engine;

import io.convoy.graph.Conv2d;
import io.convoy.ops.Convolution;
import io.convoy.ops.PreparedWeights;
import io.convoy.runtime.Queue;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A model's weights on the device, prepared once for each layout that its plans ask for. */
final class WeightStore implements AutoCloseable {
  private record Key(Conv2d conv, Object layout) {}

  private final Map<Key, PreparedWeights> prepared = new HashMap<>();
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong preparations;

  WeightStore(AtomicLong preparations) {
    this.preparations = preparations;
  }

  PreparedWeights of(Conv2d conv, Convolution convolution, Queue queue) {
    return prepared.computeIfAbsent(
        new Key(conv, convolution.weightsLayout()),
        key -> {
          PreparedWeights weights = convolution.prepare(queue, conv);
          preparations.incrementAndGet();
          bytes.addAndGet(weights.bytes());
          return weights;
        });
  }

  /** Safe to call from any thread. */
  long bytes() {
    return bytes.get();
  }

  @Override
  public void close() {
    prepared.values().forEach(PreparedWeights::close);
  }
}
