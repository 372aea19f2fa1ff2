package io.convoy.onnx;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.tensor.Checks.require;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Operators that make constants or move elements, most of them without any copy. */
final class ShapeOperators {
  private static final int LONGEST_RANGE = 1 << 24;

  private ShapeOperators() {}

  static void addTo(Operators table) {
    table.add(
        "Constant value value_float value_floats value_int value_ints", ShapeOperators::constant);
    table.add(
        "ConstantOfShape value",
        use ->
            Nodes.expand(
                Nodes.reshape(
                    use.tensor("value").orElseGet(() -> use.giving(Kind.FLOAT, Nodes.number(0))),
                    Shape.of()),
                shapeIn(use, 0)));
    table.add("Range", ShapeOperators::range);
    table.add("Shape start end", ShapeOperators::shape);
    table.add(
        "Size", use -> use.giving(Kind.INTEGER, Nodes.number((double) use.x().shape().size())));
    table.add("Reshape allowzero", ShapeOperators::reshape);
    table.add("Flatten axis", ShapeOperators::flatten);
    table.add("Squeeze axes", ShapeOperators::squeeze);
    table.add("Unsqueeze axes", ShapeOperators::unsqueeze);
    table.add(
        "Transpose perm",
        use ->
            Nodes.transpose(
                use.x(),
                use.integers("perm", -1)
                    .orElse(
                        Nodes.axes(0, use.x().rank()).stream()
                            .sorted(Comparator.reverseOrder())
                            .toList())));
    table.add("Expand", use -> Nodes.expand(use.x(), shapeIn(use, 1)));
    table.add("Concat axis", use -> use.lowering().concat(use.inputs(), use.axis("axis", 0)));
    table.add("Slice starts ends axes", ShapeOperators::slice);
    table.addWithOutputs("Split axis split num_outputs", ShapeOperators::split);
    table.add("DepthToSpace blocksize mode", ShapeOperators::depthToSpace);
    table.add("SpaceToDepth blocksize", ShapeOperators::spaceToDepth);
  }

  static Node without(Node x, List<Integer> axes) {
    return Nodes.reshape(
        x,
        new Shape(
            Nodes.axes(0, x.rank()).stream()
                .filter(axis -> !axes.contains(axis))
                .map(x.shape()::extent)
                .toList()));
  }

  /** The positions along an axis, ready to broadcast. */
  static Node positions(Use use, Shape shape, int axis) {
    use.lowering().limits().addFolding(shape.extent(axis));
    return Nodes.along(
        Nodes.integers(IntStream.range(0, shape.extent(axis)).toArray()), axis, shape.rank());
  }

  private static Shape shapeIn(Use use, int input) {
    Shape shape = new Shape(use.integers("", input).orElse(List.of()));
    Limits.requireRank(shape.rank());
    require(
        shape.extents().stream().allMatch(extent -> extent >= 0),
        "%s is not a shape",
        shape.extents());
    return shape;
  }

  private static Node constant(Use use) {
    for (String name : List.of("value_float", "value_floats", "value_int", "value_ints")) {
      Optional<List<Double>> numbers = use.numbers(name, -1);
      if (numbers.isPresent()) {
        Shape shape = name.endsWith("s") ? Shape.of(numbers.get().size()) : Shape.of();
        return name.contains("int")
            ? use.giving(
                Kind.INTEGER,
                new Node.Constant(
                    Tensor.ofInts(
                        shape, numbers.get().stream().mapToInt(Double::intValue).toArray())))
            : new Node.Constant(Tensor.generate(shape, numbers.get()::get));
      }
    }
    return use.tensor("value").orElseThrow();
  }

  private static Node range(Use use) {
    double start = use.value(use.x()).get(0);
    double step = use.value(use.input(2)).get(0);
    double count = Math.max(0, Math.ceil((use.value(use.input(1)).get(0) - start) / step));
    require(count <= LONGEST_RANGE, "it has over %s elements", LONGEST_RANGE);
    return Nodes.plus(Nodes.times(positions(use, Shape.of((int) count), 0), step), start);
  }

  private static Node shape(Use use) {
    int rank = use.x().rank();
    IntUnaryOperator bound = at -> Math.max(0, Math.min(rank, at < 0 ? at + rank : at));
    int[] extents =
        IntStream.range(
                bound.applyAsInt(use.integer("start", 0)),
                bound.applyAsInt(use.integer("end", rank)))
            .map(use.x().shape()::extent)
            .toArray();
    return use.giving(Kind.INTEGER, Nodes.integers(extents));
  }

  private static Node reshape(Use use) {
    Shape from = use.x().shape();
    Shape to = new Shape(use.integers("", 1).orElse(List.of()));
    Limits.requireRank(to.rank());
    for (int axis = 0; axis < to.rank() && !use.flag("allowzero"); axis++) {
      to = to.extent(axis) == 0 ? to.with(axis, from.extent(axis)) : to;
    }
    int free = to.extents().indexOf(-1);
    return Nodes.reshape(
        use.x(), free < 0 ? to : to.with(free, (int) (from.size() / to.with(free, 1).size())));
  }

  private static Node flatten(Use use) {
    Shape shape = use.x().shape();
    int axis = use.integer("axis", 1) == shape.rank() ? shape.rank() : use.axis("axis", 1);
    return Nodes.reshape(
        use.x(), Shape.of((int) shape.sizeBefore(axis), (int) shape.from(axis).size()));
  }

  private static Node squeeze(Use use) {
    Node x = use.x();
    List<Integer> ones =
        Nodes.axes(0, x.rank()).stream().filter(axis -> x.shape().extent(axis) == 1).toList();
    return without(
        x,
        use.integers("axes", 1).orElse(ones).stream()
            .map(axis -> Use.axisOf(axis, x.rank()))
            .toList());
  }

  private static Node unsqueeze(Use use) {
    List<Integer> axes = use.integers("axes", 1).orElseThrow();
    Limits.requireRank(axes.size());
    Node x = use.x();
    for (int axis :
        axes.stream()
            .map(given -> Use.axisOf(given, use.x().rank() + axes.size()))
            .sorted()
            .toList()) {
      x = Nodes.withAxis(x, axis);
    }
    return x;
  }

  private static Node slice(Use use) {
    List<Integer> starts = use.integers("starts", 1).orElseThrow();
    List<Integer> ends = use.integers("ends", 2).orElseThrow();
    List<Integer> axes = use.integers("axes", 3).orElse(Nodes.axes(0, starts.size()));
    List<Integer> steps = use.integers("", 4).orElse(Collections.nCopies(starts.size(), 1));
    Node x = use.x();
    require(starts.size() <= x.rank(), "it has more starts than axes");
    for (int i = 0; i < starts.size(); i++) {
      int axis = Use.axisOf(axes.get(i), x.rank());
      int extent = x.shape().extent(axis);
      int step = steps.get(i);
      int back = step < 0 ? 1 : 0;
      long start =
          Math.max(
              0,
              Math.min(
                  extent - back,
                  starts.get(i) < 0 ? (long) starts.get(i) + extent : starts.get(i)));
      long end =
          Math.max(
              -back,
              Math.min(extent - back, ends.get(i) < 0 ? (long) ends.get(i) + extent : ends.get(i)));
      x =
          Nodes.slice(
              x, axis, (int) start, step, (int) Math.max(0, -Math.floorDiv(start - end, step)));
    }
    return x;
  }

  private static List<Node> split(Use use) {
    int axis = use.axis("axis", 0);
    int extent = use.x().shape().extent(axis);
    int parts = use.integer("num_outputs", use.outputCount());
    require(parts == use.outputCount(), "its num_outputs is not its number of outputs");
    int each = ceilDiv(extent, parts);
    List<Integer> sizes =
        use.integers("split", 1)
            .orElseGet(() ->
                IntStream.range(0, parts)
                    .mapToObj(i -> Math.min(each, extent - i * each))
                    .toList());
    require(
        sizes.stream().allMatch(size -> size >= 0)
            && sizes.stream().mapToLong(size -> size).sum() == extent,
        "parts of %s do not make up an axis of %s",
        sizes,
        extent);
    require(sizes.size() == parts, "it has %s sizes for %s outputs", sizes.size(), parts);
    List<Node> results = new ArrayList<>();
    int start = 0;
    for (int size : sizes) {
      results.add(Nodes.slice(use.x(), axis, start, 1, size));
      start += size;
    }
    return results;
  }

  private static Node depthToSpace(Use use) {
    int[] s = use.x().shape().toArray();
    int block = use.integer("blocksize", 0);
    int channels = s[1] / (block * block);
    boolean depthFirst = use.choice("mode", "DCR", "CRD").equals("DCR");
    Node split =
        Nodes.reshape(
            use.x(),
            depthFirst
                ? Shape.of(s[0], block, block, channels, s[2], s[3])
                : Shape.of(s[0], channels, block, block, s[2], s[3]));
    return Nodes.reshape(
        Nodes.transpose(split, depthFirst ? List.of(0, 3, 4, 1, 5, 2) : List.of(0, 1, 4, 2, 5, 3)),
        Shape.of(s[0], channels, s[2] * block, s[3] * block));
  }

  private static Node spaceToDepth(Use use) {
    int[] s = use.x().shape().toArray();
    int block = use.integer("blocksize", 0);
    Node split =
        Nodes.reshape(use.x(), Shape.of(s[0], s[1], s[2] / block, block, s[3] / block, block));
    return Nodes.reshape(
        Nodes.transpose(split, List.of(0, 3, 5, 1, 2, 4)),
        Shape.of(s[0], s[1] * block * block, s[2] / block, s[3] / block));
  }
}
