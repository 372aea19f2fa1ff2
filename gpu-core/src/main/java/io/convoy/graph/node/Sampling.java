package io.convoy.graph.node;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Window;
import java.util.List;
import java.util.Optional;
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

  /** The window of this size and stride over {@code input} positions, if those are its taps. */
  public Optional<Window.Placed> asWindow(int input, int kernel, int stride) {
    int padBefore = kernel - taps.get(0).size();
    IntFunction<List<Tap>> window =
        position ->
            IntStream.range(0, kernel)
                .map(tap -> position * stride - padBefore + tap)
                .filter(index -> index >= 0 && index < input)
                .mapToObj(index -> new Tap(index, 1))
                .toList();
    return taps.stream().noneMatch(List::isEmpty) && equals(of(axis, taps.size(), window))
        ? Optional.of(new Window.Placed(input, taps.size(), kernel, stride, 1, padBefore))
        : Optional.empty();
  }

  public int mostTaps() {
    return Math.max(1, taps.stream().mapToInt(List::size).max().orElse(0));
  }
}
