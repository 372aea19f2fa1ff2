package io.convoy.engine;

import io.convoy.graph.node.Node;
import io.convoy.kernels.Storage;
import io.convoy.kernels.Target;
import io.convoy.ops.Arithmetic;
import io.convoy.ops.ConvProblem;
import io.convoy.tensor.Format;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Strides;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Decides where each result is written, so that as little as possible has to be copied later. */
final class Placement {
  /** Which axis is innermost and padded, and the storage. */
  record Form(int channelAxis, Storage storage) {
    static final Form PLAIN = new Form(Strides.NO_AXIS, Storage.FP32);

    Strides of(Shape shape) {
      return Strides.of(shape, channelAxis, storage);
    }

    /**
     * The stride, as in {@link Format}, with which a convolution can take a tensor in this form.
     */
    Optional<Integer> strideOf(Strides tensor) {
      if (channelAxis != Strides.NO_AXIS) {
        return tensor.asPixels(channelAxis).map(Format::stride);
      }
      return tensor
          .reshaped(Shape.of((int) tensor.shape().size()))
          .filter(flat ->
              flat.stride(0) == 1
                  && flat.offset() == 0
                  && flat.rowStride() == of(flat.shape()).rowStride())
          .map(flat -> Format.PLANAR);
    }
  }

  private final Uses uses;
  private final Arena arena;
  private final Target target;
  private final boolean halves;
  private final Map<Node, Located> joined = new HashMap<>();

  Placement(Uses uses, Arena arena, Target target) {
    this.uses = uses;
    this.arena = arena;
    this.target = target;
    // Quantised layers also store fp16, which holds their levels exactly, but not what follows.
    halves =
        uses.order().stream()
            .anyMatch(node ->
                node instanceof Node.Conv conv && Arithmetic.of(conv.filters()) == Arithmetic.FP16);
  }

  /** The form that a convolution reads and writes. */
  Form formOf(Node.Conv conv) {
    return new Form(
        isPlanar(conv) ? Strides.NO_AXIS : conv.channelAxis(),
        Arithmetic.of(conv.filters()).storage(target));
  }

  static boolean isPlanar(Node.Conv conv) {
    return conv.shape().extent(0) == 1
        && ConvProblem.of(conv).preferringPlanes(conv.filters().algorithm()).isPlanar();
  }

  /** The form in which some convolution could read the node where it lies. */
  Optional<Form> wishFor(Node node) {
    return IntStream.range(0, node.rank())
        .boxed()
        .flatMap(axis ->
            readerOf(node, Strides.of(node.shape(), axis, Storage.FP32))
                .map(conv ->
                    new Form(
                        isPlanar(conv) && node.shape().sizeBefore(axis) == 1
                            ? Strides.NO_AXIS
                            : axis,
                        formOf(conv).storage())))
        .max(
            Comparator.comparing(form ->
                form.channelAxis() == Strides.NO_AXIS
                    || node.shape().extent(form.channelAxis()) > 1));
  }

  /** The form of the first operand that has channels, which the result can be computed along. */
  Form following(Node node, List<Strides> operands) {
    return operands.stream()
        .filter(operand -> operand.channelAxis() != Strides.NO_AXIS)
        .findFirst()
        // Only feature maps are worth halving; boxes and scores keep their digits.
        .map(lead ->
            new Form(
                lead.channelAxis(),
                halves && node.rank() == 4 && !uses.isOutput(node) ? lead.storage() : Storage.FP32))
        .orElse(Form.PLAIN);
  }

  /** The form for the result of a formula or a reduction. */
  Form formOf(Node node, List<Strides> operands) {
    Form natural = following(node, operands);
    if (node instanceof Node.Reduce reduce) {
      // Sums could overflow fp16.
      return natural.channelAxis() == reduce.axis()
          ? Form.PLAIN
          : new Form(natural.channelAxis(), Storage.FP32);
    }
    return wishFor(node).orElse(natural);
  }

  Located fresh(Strides strides) {
    Arena.Slot slot = arena.reserve((long) strides.rowStride() * strides.storage().bytes());
    return new Located(strides, frame -> frame.at(slot), slot);
  }

  /** Room for a node's result: inside the concatenation that it is bound for, where that fits. */
  Located place(Node node, Form form) {
    if (joined.containsKey(node)) {
      return joined.get(node);
    }
    for (Node reader : uses.readersOf(node)) {
      if (reader instanceof Node.Concat concat && concat.axis() == form.channelAxis()) {
        int axis = concat.axis();
        int start =
            concat.inputs().stream()
                .takeWhile(part -> !part.equals(node))
                .mapToInt(part -> part.shape().extent(axis))
                .sum();
        if (start % 8 == 0 && node.shape().extent(axis) % 8 == 0) {
          Storage storage =
              halves ? form.storage() : wishFor(concat).map(Form::storage).orElse(Storage.FP32);
          Located whole = place(concat, new Form(axis, storage));
          joined.put(concat, whole);
          if (whole.strides().storage() == form.storage()) {
            return whole.seen(whole.strides().sliced(axis, start, 1, node.shape().extent(axis)));
          }
        }
      }
    }
    return fresh(form.of(node.shape()));
  }

  private Stream<Node.Conv> readerOf(Node node, Strides strides) {
    return uses.readersOf(node).stream()
        .flatMap(reader -> {
          if (reader instanceof Node.Conv conv) {
            return strides.asPixels(conv.channelAxis()).stream().map(format -> conv);
          }
          Optional<Strides> next =
              reader instanceof Node.View view
                  ? Optional.of(view.of(strides))
                  : reader instanceof Node.Reshape
                      ? strides.reshaped(reader.shape())
                      : Optional.empty();
          return next.stream().flatMap(seen -> readerOf(reader, seen));
        });
  }
}
