package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.graph.node.Sampling;
import io.convoy.kernels.Elementwise;
import io.convoy.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Pooling, padding and gathering: each output is formed from a few listed inputs. */
final class SamplingOperators {
  static final String POOL = Sweep.ATTRIBUTES + " ceil_mode";

  private SamplingOperators() {}

  static void addTo(Operators table) {
    table.addWithOutputs("MaxPool storage_order " + POOL, SamplingOperators::maxPool);
    table.add("AveragePool count_include_pad " + POOL, SamplingOperators::averagePool);
    table.add("Pad mode pads value", SamplingOperators::pad);
    table.add("Gather axis", SamplingOperators::gather);
    table.add("Tile", SamplingOperators::tile);
    table.add("Upsample mode scales", Resize::lower);
    table.add(
        "Resize antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
        Resize::lower);
  }

  static Node averagePool(Use use) {
    return Nodes.resample(
        use.x(),
        sweeps(use).stream().map(sweep -> windows(use, sweep)).toList(),
        Elementwise.ADD,
        0);
  }

  /** The zeros that a node adds before and after an axis, if that is all that it does there. */
  static Optional<List<Integer>> zeroPadding(Node.Resample node, int axis) {
    List<List<Sampling.Tap>> taps =
        node.samplings().stream()
            .filter(sampling -> sampling.axis() == axis)
            .findFirst()
            .map(Sampling::taps)
            .orElse(null);
    if (taps == null) {
      return Optional.of(List.of(0, 0));
    }
    int before = (int) taps.stream().takeWhile(List::isEmpty).count();
    int extent = node.input().shape().extent(axis);
    boolean pads =
        node.fill() == 0
            && taps.size() >= before + extent
            && taps.equals(
                Sampling.picking(axis, taps.size(), at -> at - before < extent ? at - before : -1)
                    .taps());
    return pads ? Optional.of(List.of(before, taps.size() - before - extent)) : Optional.empty();
  }

  private static List<Sweep> sweeps(Use use) {
    return Sweep.of(use, use.x().shape(), use.integers("kernel_shape", -1).orElseThrow());
  }

  private static Sampling windows(Use use, Sweep sweep) {
    int travel = sweep.input() + sweep.before() + sweep.after() - sweep.span();
    int outputs =
        Math.floorDiv(travel + (use.flag("ceil_mode") ? sweep.stride() - 1 : 0), sweep.stride())
            + 1;
    use.allow((double) outputs * sweep.kernel());
    boolean lastStartsInPadding =
        use.flag("ceil_mode") && sweep.source(outputs - 1, 0) >= sweep.input();
    return Sampling.of(
        sweep.axis(),
        outputs - (lastStartsInPadding ? 1 : 0),
        position -> {
          int[] sources =
              IntStream.range(0, sweep.kernel())
                  .map(tap -> sweep.source(position, tap))
                  .filter(at -> at < sweep.input() + sweep.after())
                  .toArray();
          int[] inside =
              Arrays.stream(sources).filter(at -> at >= 0 && at < sweep.input()).toArray();
          double weight = 1.0 / (use.flag("count_include_pad") ? sources.length : inside.length);
          return Arrays.stream(inside).mapToObj(at -> new Sampling.Tap(at, weight)).toList();
        });
  }

  private static List<Node> maxPool(Use use) {
    List<Sweep> sweeps = sweeps(use);
    List<Sampling> samplings =
        sweeps.stream()
            .map(sweep -> windows(use, sweep))
            .map(window ->
                new Sampling(
                    window.axis(),
                    window.taps().stream()
                        .map(taps ->
                            taps.stream().map(tap -> new Sampling.Tap(tap.index(), 1)).toList())
                        .toList()))
            .toList();
    Node maxima = Nodes.resample(use.x(), samplings, Elementwise.MAX, Float.NEGATIVE_INFINITY);
    return use.wants(1) ? List.of(maxima, whereMaximaAre(use, sweeps, maxima)) : List.of(maxima);
  }

  /** Compares each tap with the maximum, the last first so that the first wins a tie. */
  private static Node whereMaximaAre(Use use, List<Sweep> sweeps, Node maxima) {
    Shape shape = use.x().shape();
    require(
        sweeps.size() == 2 && shape.size() <= 1 << 24,
        "its indices are given only for images of up to 2^24 values");
    // Some twenty nodes for each tap.
    use.allow(100.0 * sweeps.get(0).kernel() * sweeps.get(1).kernel());
    boolean byColumn = use.flag("storage_order");
    Node index = Nodes.number(0);
    for (int tap = sweeps.get(0).kernel() * sweeps.get(1).kernel() - 1; tap >= 0; tap--) {
      Node here =
          Nodes.times(
              Nodes.add(
                  Nodes.times(ShapeOperators.positions(use, shape, 0), shape.extent(1)),
                  ShapeOperators.positions(use, shape, 1)),
              (double) shape.sizeAfter(1));
      List<Sampling> picks = new ArrayList<>();
      for (Sweep sweep : sweeps) {
        int along = sweep.axis() == 2 ? tap / sweeps.get(1).kernel() : tap % sweeps.get(1).kernel();
        picks.add(
            use.picking(
                sweep.axis(),
                maxima.shape().extent(sweep.axis()),
                at -> sweep.source(at, along) < sweep.input() ? sweep.source(at, along) : -1));
        Node source =
            Nodes.plus(
                Nodes.times(
                    ShapeOperators.positions(use, maxima.shape(), sweep.axis()), sweep.stride()),
                sweep.source(0, along));
        here =
            Nodes.add(
                here,
                Nodes.times(
                    source, byColumn == (sweep.axis() == 2) ? 1 : shape.extent(byColumn ? 2 : 3)));
      }
      index =
          Nodes.apply(
              Elementwise.WHERE,
              ArithmeticOperators.equal(
                  Nodes.resample(use.x(), picks, Elementwise.ADD, Float.NaN), maxima),
              here,
              index);
    }
    return index;
  }

  private static Node pad(Use use) {
    Node x = use.x();
    List<Integer> pads = use.integers("pads", 1).orElseThrow();
    List<Integer> axes = use.integers("", 3).orElse(Nodes.axes(0, x.rank()));
    require(pads.size() == 2 * axes.size(), "its pads %s need two values for each axis", pads);
    String mode = use.choice("mode", "constant", "reflect", "edge", "wrap");
    List<Sampling> samplings = new ArrayList<>();
    for (int i = 0; i < axes.size(); i++) {
      int axis = Use.axisOf(axes.get(i), x.rank());
      int extent = x.shape().extent(axis);
      int before = pads.get(i);
      int after = pads.get(axes.size() + i);
      if (before != 0 || after != 0) {
        samplings.add(
            use.picking(axis, extent + before + after, at -> padded(mode, at - before, extent)));
      }
    }
    return Nodes.resample(
        x,
        samplings,
        Elementwise.ADD,
        use.numbers("value", 2).map(value -> value.get(0).floatValue()).orElse(0f));
  }

  private static int padded(String mode, int at, int extent) {
    return switch (mode) {
      case "edge" -> Math.max(0, Math.min(extent - 1, at));
      case "wrap" -> Math.floorMod(at, extent);
      case "reflect" ->
          extent == 1 ? 0 : extent - 1 - Math.abs(Math.floorMod(at, 2 * extent - 2) - (extent - 1));
      default -> at < extent ? at : -1;
    };
  }

  private static Node gather(Use use) {
    Node x = use.x();
    int axis = use.axis("axis", 0);
    int extent = x.shape().extent(axis);
    int[] indices =
        use.value(use.input(1))
            .values()
            .mapToInt(index -> (int) (index < 0 ? index + extent : index))
            .toArray();
    require(
        Arrays.stream(indices).allMatch(index -> index >= 0 && index < extent),
        "an index lies outside an axis of %s",
        extent);
    Node picked =
        indices.length == 1
            ? Nodes.slice(x, axis, indices[0], 1, 1)
            : Nodes.resample(
                x,
                List.of(use.picking(axis, indices.length, at -> indices[at])),
                Elementwise.ADD,
                0);
    List<Integer> extents = new ArrayList<>(x.shape().extents());
    extents.remove(/* index */ axis);
    extents.addAll(axis, use.input(1).shape().extents());
    return Nodes.reshape(picked, new Shape(extents));
  }

  private static Node tile(Use use) {
    Shape shape = use.x().shape();
    List<Integer> repeats = use.integers("", 1).orElse(List.of());
    List<Sampling> samplings =
        Nodes.axes(0, shape.rank()).stream()
            .filter(axis -> repeats.get(axis) != 1)
            .map(axis ->
                use.picking(
                    axis,
                    Math.multiplyExact(repeats.get(axis), shape.extent(axis)),
                    at -> at % shape.extent(axis)))
            .toList();
    return Nodes.resample(use.x(), samplings, Elementwise.ADD, 0);
  }
}
