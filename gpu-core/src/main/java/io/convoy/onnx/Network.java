package io.convoy.onnx;

import static io.convoy.tensor.Checks.requireInput;
import static java.util.Objects.requireNonNull;

import io.convoy.graph.Op;
import io.convoy.graph.Precision;
import io.convoy.graph.Value;
import io.convoy.graph.node.Nodes;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * An ONNX model as an operator. A row lacks the model's batch axis, which is taken to be 1 and is
 * left out of the results too. A row of the model's full rank is passed as it is.
 */
public final class Network implements Op {
  private static final long serialVersionUID = 1L;

  // Stand-ins for extents that only the rows will tell. Networks differ in which they accept.
  private static final List<Integer> TRIAL_SIZES =
      List.of(256, 320, 224, 384, 512, 640, 299, 32, 28, 3, 1);

  private final OnnxModel model;
  private final Precision precision;

  /** The model must have been through {@link OnnxModel#cutAt}. */
  public Network(OnnxModel model, Precision precision) {
    this.model = model;
    this.precision = precision;
  }

  public OnnxModel model() {
    return model;
  }

  Precision precision() {
    return precision;
  }

  @Override
  public List<TensorType> outputTypes(List<TensorType> inputs) {
    if (inputs.stream().allMatch(input -> input.shape().isKnown())) {
      return lower(values(inputs)).stream().map(Value::type).toList();
    }
    // What differs between two trials depends on the row.
    List<List<TensorType>> found = new ArrayList<>();
    BadInputException failure = null;
    Iterator<List<TensorType>> trials =
        TRIAL_SIZES.stream().map(size -> guess(inputs, size)).distinct().iterator();
    while (trials.hasNext() && found.size() < 2) {
      try {
        found.add(outputTypes(trials.next()));
      } catch (BadInputException e) {
        if (e.getCause() instanceof Limits.Exceeded) {
          throw e;
        }
        failure = failure == null ? e : failure;
      }
    }
    if (found.isEmpty()) {
      // A model that needs the batch it was exported with can still take rows of full rank.
      List<Shape> declared =
          model.inputs().stream()
              .map(OnnxModel.Port::shape)
              .filter(shape ->
                  shape != null && shape.isKnown() && shape.rank() > 0 && shape.extent(0) > 1)
              .toList();
      if (declared.size() < inputs.size()
          || inputs.stream().anyMatch(input -> !isOpen(input.shape()))) {
        throw requireNonNull(failure);
      }
      return outputTypes(declared.stream().map(shape -> new TensorType(shape, null)).toList());
    }
    List<TensorType> last = found.get(found.size() - 1);
    return IntStream.range(0, last.size())
        .mapToObj(i -> common(found.get(0).get(i).shape(), last.get(i).shape()))
        .toList();
  }

  @Override
  public List<Value> lower(List<Value> inputs) {
    List<Operand> operands = operands(inputs);
    boolean batched = operands.get(0).node().rank() > inputs.get(0).node().rank();
    return Lowering.lower(this, operands).stream()
        .map(node ->
            new Value(
                batched && node.rank() > 1 && node.shape().extent(0) == 1
                    ? Nodes.reshape(node, node.shape().from(1))
                    : node,
                null))
        .toList();
  }

  /** The shapes of the model's tensors for a batch of 1, as far as they can be worked out. */
  public Map<String, Shape> shapes() {
    List<TensorType> open =
        Collections.nCopies(model.inputs().size(), TensorType.floats(Shape.UNKNOWN));
    List<Map<String, Shape>> trials =
        TRIAL_SIZES.stream()
            .limit(2)
            .map(size -> Lowering.shapes(this, operands(values(guess(open, size)))))
            .toList();
    Map<String, Shape> shapes = new HashMap<>(trials.get(0));
    shapes.replaceAll(
        (name, shape) -> common(shape, trials.get(1).getOrDefault(name, shape)).shape());
    return shapes;
  }

  /** Channels last only if the first input says so. */
  @Override
  public Optional<Layout> imageLayout() {
    Shape shape = model.inputs().isEmpty() ? null : model.inputs().get(0).shape();
    List<Integer> colours = List.of(1, 3);
    boolean last =
        shape != null
            && shape.rank() >= 3
            && colours.contains(shape.extent(shape.rank() - 1))
            && !colours.contains(shape.extent(shape.rank() - 3));
    return Optional.of(last ? Layout.HWC : Layout.CHW);
  }

  @Override
  public String toString() {
    return "onnx[" + model.operators().size() + " nodes]";
  }

  private void requireCount(int given) {
    requireInput(!model.inputs().isEmpty(), "Invalid model: it has no input");
    requireInput(
        given == model.inputs().size(),
        "Invalid input: the model takes %s tensor(s), %s, but the column holds %s",
        model.inputs().size(),
        model.inputs().stream().map(OnnxModel.Port::name).toList(),
        given);
  }

  private static List<Value> values(List<TensorType> types) {
    return types.stream().map(Value::input).toList();
  }

  private List<Operand> operands(List<Value> inputs) {
    requireCount(inputs.size());
    return IntStream.range(0, inputs.size())
        .mapToObj(i -> operand(model.inputs().get(i), inputs.get(i)))
        .toList();
  }

  private static Operand operand(OnnxModel.Port port, Value value) {
    Shape given = value.node().shape();
    Shape declared = port.shape();
    boolean lacksBatch = declared == null ? given.rank() < 4 : given.rank() == declared.rank() - 1;
    Shape shape = lacksBatch ? given.prepend(1) : given;
    requireInput(
        declared == null
            || (shape.rank() == declared.rank()
                && IntStream.range(lacksBatch ? 1 : 0, shape.rank())
                    .allMatch(axis ->
                        declared.extent(axis) == Shape.UNKNOWN
                            || declared.extent(axis) == shape.extent(axis))),
        "Invalid input shape %s: the model's input '%s' is %s, the first axis being its batch",
        given,
        port.name(),
        String.valueOf(declared));
    Kind kind = Kind.of(port.type());
    Quantization quantization = value.quantization();
    requireInput(
        quantization == null || !kind.isFloat(),
        "Invalid input: the model's input '%s' takes floats. Dequantize first",
        port.name());
    return new Operand(
        Nodes.plus(
            Nodes.reshape(value.node(), shape),
            quantization == null ? 0 : quantization.zeroPoint()),
        kind,
        false);
  }

  /** Fills what is unknown from the model's declaration, and what that leaves open with a size. */
  private List<TensorType> guess(List<TensorType> inputs, int size) {
    requireCount(inputs.size());
    List<TensorType> guessed = new ArrayList<>();
    for (TensorType input : inputs) {
      Shape declared =
          Objects.requireNonNullElse(
              model.inputs().get(guessed.size()).shape(),
              Shape.of(1, 3, Shape.UNKNOWN, Shape.UNKNOWN));
      Shape shape =
          isOpen(input.shape()) ? declared.from(Math.min(1, declared.rank())) : input.shape();
      for (int axis = 0; axis < shape.rank(); axis++) {
        int theirs = axis + declared.rank() - shape.rank();
        if (shape.extent(axis) == Shape.UNKNOWN) {
          shape =
              shape.with(
                  axis,
                  theirs >= 0 && declared.extent(theirs) != Shape.UNKNOWN
                      ? declared.extent(theirs)
                      : size);
        }
      }
      guessed.add(new TensorType(shape, input.quantization()));
    }
    return guessed;
  }

  /** Of a tensor column not even the rank is known. */
  private static boolean isOpen(Shape shape) {
    return shape.extents().stream().allMatch(extent -> extent == Shape.UNKNOWN);
  }

  private static TensorType common(Shape first, Shape second) {
    return TensorType.floats(
        IntStream.range(0, first.rank())
            .map(axis ->
                first.rank() == second.rank() && first.extent(axis) == second.extent(axis)
                    ? first.extent(axis)
                    : Shape.UNKNOWN)
            .toArray());
  }
}
