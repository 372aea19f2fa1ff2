package io.convoy.graph.node;

import static io.convoy.tensor.Checks.require;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** For each output position along an axis, the input positions that it is formed from. */
public record Sampling(int axis, List<List<Tap>> taps) {
  /** One input position. */
  public record Tap(int index, double weight) {}

  public static Sampling of(int axis, int outputs, IntFunction<List<Tap>> taps) {
    require(outputs >= 1 && outputs <= 1 << 24, "an axis would have %s elements", outputs);
    return new Sampling(axis, IntStream.range(0, outputs).mapToObj(taps).toList());
  }

  /** Copies one input to each output; where {@code source} is negative, none. */
  public static Sampling picking(int axis, int outputs, IntUnaryOperator source) {
    return of(
        axis,
        outputs,
        position ->
            IntStream.of(source.applyAsInt(position))
                .filter(index -> index >= 0)
                .mapToObj(index -> new Tap(index, 1))
                .toList());
  }

  public int mostTaps() {
    return Math.max(1, taps.stream().mapToInt(List::size).max().orElse(0));
  }
}
