package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.kernels.Formula;
import io.convoy.kernels.Storage;
import io.convoy.kernels.StridedAccess;
import io.convoy.kernels.Target;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Format;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Strides;
import io.convoy.tensor.Tensor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The order in which {@code strided.cl} visits an output and its operands, all of one shape. */
final class Walk {
  /**
   * One or more adjacent axes.
   *
   * @param strides the output's, then each operand's
   */
  private record Dimension(int axis, int extent, List<Integer> strides) {
    boolean continues(Dimension inner) {
      return IntStream.range(0, strides.size())
          .allMatch(i -> strides.get(i) == (long) inner.strides.get(i) * inner.extent);
    }
  }

  private final List<Strides> tensors;
  private final List<Dimension> dimensions = new ArrayList<>();
  private final int lanesInLine;
  private final int run;
  private final StridedAccess access;

  /**
   * Plans the walk.
   *
   * @param apart axes that must each stay an outer dimension of their own
   * @param jumps by an operand's number, the offsets that the kernel adds to it beyond its strides,
   *     which bear on alignment
   */
  Walk(
      Target target,
      Strides output,
      List<Strides> operands,
      List<Integer> apart,
      IntFunction<IntStream> jumps) {
    tensors = Stream.concat(Stream.of(output), operands.stream()).toList();
    int channels = output.channelAxis();
    boolean padded = channels != Strides.NO_AXIS && !apart.contains(channels);
    List<Dimension> insideOut =
        IntStream.range(0, output.shape().rank())
            .filter(
                axis -> output.shape().extent(axis) > 1 || apart.contains(axis) || axis == channels)
            .mapToObj(axis ->
                new Dimension(
                    axis,
                    output.shape().extent(axis),
                    tensors.stream().map(tensor -> tensor.stride(axis)).toList()))
            .sorted(
                Comparator.comparingLong(dimension ->
                    padded && dimension.axis == channels ? -1 : dimension.strides.get(0)))
            .collect(Collectors.toCollection(ArrayList::new));
    Dimension inner =
        insideOut.stream()
            .filter(dimension -> !apart.contains(dimension.axis))
            .findFirst()
            .orElse(new Dimension(-1, 1, zeros()));
    insideOut.remove(inner);
    dimensions.add(inner);
    for (Dimension next : insideOut) {
      Dimension last = dimensions.get(dimensions.size() - 1);
      if (next.continues(last)
          && !apart.contains(next.axis)
          && !apart.contains(last.axis)
          && !(padded && last.axis == channels && last.extent % 8 != 0)) {
        dimensions.set(
            dimensions.size() - 1,
            new Dimension(last.axis, last.extent * next.extent, last.strides));
      } else {
        dimensions.add(next);
      }
    }
    // A work-item would find its line for a mere pair of values, as in a channel shuffle.
    if (!padded
        && dimensions.size() > 1
        && !apart.contains(dimensions.get(1).axis)
        && dimensions.get(0).extent < Math.min(4, dimensions.get(1).extent)) {
      Collections.swap(dimensions, 0, 1);
    }
    // The batch: its extent is never reached.
    dimensions.add(
        new Dimension(-1, Integer.MAX_VALUE, tensors.stream().map(Strides::rowStride).toList()));

    int extent = dimensions.get(0).extent;
    // A line that has one output is being reduced, by one work-item.
    boolean reduced = extent > 1 && dimensions.get(0).strides.get(0) == 0;
    boolean wide = target.isCpu() || reduced || output.storage() == Storage.FP16;
    int lanes = target == Target.WIDE_CPU && extent % 16 == 0 ? 16 : extent > 4 && wide ? 8 : 4;
    boolean storesVectors = isAligned(0, lanes, 0) && (padded || extent % lanes == 0);
    lanesInLine = padded && storesVectors ? Format.pitchOf(extent) : extent;
    run = reduced ? extent : target.isCpu() ? StridedAccess.CPU_RUN : lanes;
    List<StridedAccess.Load> loads = new ArrayList<>();
    for (int t = 1; t < tensors.size(); t++) {
      StridedAccess.Spread spread =
          extent == 1 || dimensions.get(0).strides.get(t) == 0
              ? StridedAccess.Spread.ONE
              : isAligned(t, lanes, jumps.apply(t - 1).reduce(0, (a, b) -> a | b))
                  ? StridedAccess.Spread.VECTOR
                  : StridedAccess.Spread.LANES;
      loads.add(new StridedAccess.Load(spread, tensors.get(t).storage()));
    }
    access = new StridedAccess(target, lanes, loads, output.storage(), storesVectors);
  }

  StridedAccess access() {
    return access;
  }

  /** The position of an axis that was kept apart. */
  int dimensionOf(int axis) {
    return dimensions.stream().map(Dimension::axis).toList().indexOf(axis);
  }

  /** The kernels' {@code walk}, followed by a reduced dimension with the operands' strides. */
  ByteBuffer table(int reducedExtent, List<Integer> reducedStrides) {
    List<Integer> words =
        new ArrayList<>(List.of(dimensions.get(0).extent, lanesInLine, run, dimensions.size() - 1));
    Dimension reduced =
        new Dimension(
            -1, reducedExtent, Stream.concat(Stream.of(0), reducedStrides.stream()).toList());
    for (Dimension dimension : Stream.concat(dimensions.stream(), Stream.of(reduced)).toList()) {
      words.add(dimension.extent);
      words.addAll(dimension.strides);
      words.addAll(Collections.nCopies(1 + Formula.MAX_OPERANDS - dimension.strides.size(), 0));
    }
    return Tensor.ofInts(
            Shape.of(words.size()), words.stream().mapToInt(Integer::intValue).toArray())
        .bytes();
  }

  /** Launches a kernel whose first parameters are {@code WALK_PARAMETERS}. */
  void launch(
      Queue queue,
      Kernel kernel,
      int groupSize,
      DeviceBuffer table,
      int rows,
      Region output,
      Arguments more) {
    long items = (long) rows * ceilDiv(lanesInLine, run);
    for (Dimension dimension : dimensions.subList(1, dimensions.size() - 1)) {
      items *= dimension.extent;
    }
    queue.launch(
        kernel,
        new Grid(groupSize, ceilDiv(items, groupSize), 1, 1),
        new Arguments().buffer(table).ints(Math.toIntExact(items)).region(output).then(more));
  }

  private boolean isAligned(int tensor, int lanes, int jumpBits) {
    int bits =
        dimensions.stream()
            .skip(1)
            .mapToInt(dimension -> dimension.strides.get(tensor))
            .reduce(tensors.get(tensor).offset() | jumpBits, (a, b) -> a | b);
    return dimensions.get(0).strides.get(tensor) == 1 && bits % Math.min(8, lanes) == 0;
  }

  private List<Integer> zeros() {
    return Collections.nCopies(tensors.size(), 0);
  }
}
