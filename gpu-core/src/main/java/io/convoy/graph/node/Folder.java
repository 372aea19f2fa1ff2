package io.convoy.graph.node;

import static io.convoy.tensor.Checks.require;

import io.convoy.kernels.Elementwise;
import io.convoy.kernels.Storage;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Strides;
import io.convoy.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Computes constant nodes on the host, when they are first asked for. So shape arithmetic happens
 * while a graph is lowered, but weights are only folded when they are prepared.
 */
public final class Folder {
  // Larger results, such as weights, are wanted once and not worth keeping.
  private static final int MOST_KEPT = 1 << 16;

  private final Map<Node, Tensor> known = new HashMap<>();

  public Tensor value(Node node) {
    require(node.isConstant(), "it needs a constant where the value depends on the input's data");
    Tensor value = known.get(node);
    if (value == null) {
      value = compute(node);
      if (value.size() <= MOST_KEPT) {
        known.put(node, value);
      }
    }
    return value;
  }

  private Tensor compute(Node node) {
    if (node instanceof Node.Constant constant) {
      return constant.value();
    }
    if (node instanceof Node.View view) {
      return seen(view, UnaryOperator.identity());
    }
    List<Tensor> inputs = node.inputs().stream().map(this::value).toList();
    if (node instanceof Node.Reshape) {
      return inputs.get(0).reshaped(node.shape());
    }
    if (node instanceof Node.Apply apply && scalesRuns(apply, inputs)) {
      return scaleRuns(inputs.get(0), inputs.get(1));
    }
    return collect(node.shape(), inputs, elements(node, inputs));
  }

  /** Views join into one, which is often none: a dense layer's weights are transposed twice. */
  private Tensor seen(Node node, UnaryOperator<Strides> later) {
    if (node instanceof Node.View view && !known.containsKey(view)) {
      return seen(view.input(), strides -> later.apply(view.of(strides)));
    }
    Tensor tensor = value(node);
    Strides view = later.apply(plain(tensor));
    return view.equals(plain(tensor))
        ? tensor
        : collect(view.shape(), List.of(tensor), reader(tensor, view));
  }

  private static Tensor collect(Shape shape, List<Tensor> inputs, IntToDoubleFunction element) {
    // Integers stay integers, because floats would round sizes and int32 biases.
    boolean whole = inputs.stream().noneMatch(input -> input.type() == ElementType.FLOAT32);
    int size = Math.toIntExact(shape.size());
    if (whole
        && IntStream.range(0, size)
            .mapToDouble(element)
            .allMatch(value -> value == Math.rint(value))) {
      return Tensor.ofInts(
          shape, IntStream.range(0, size).map(i -> (int) element.applyAsDouble(i)).toArray());
    }
    return Tensor.generate(shape, element);
  }

  /**
   * Whether it multiplies each run along the last axis by one factor, as batch norm does weights.
   */
  private static boolean scalesRuns(Node.Apply node, List<Tensor> inputs) {
    return node.function() == Elementwise.MULTIPLY
        && node.rank() > 0
        && inputs.stream().allMatch(input -> input.type() == ElementType.FLOAT32)
        && inputs.get(0).shape().equals(node.shape())
        && inputs.get(1).shape().equals(node.shape().with(node.rank() - 1, 1));
  }

  private static Tensor scaleRuns(Tensor runs, Tensor factors) {
    float[] values = new float[runs.size()];
    runs.bytes().asFloatBuffer().get(values);
    int length = runs.shape().extent(runs.shape().rank() - 1);
    for (int run = 0; run < factors.size(); run++) {
      float factor = (float) factors.get(run);
      for (int i = run * length; i < (run + 1) * length; i++) {
        values[i] *= factor;
      }
    }
    return Tensor.of(runs.shape(), values);
  }

  private static IntToDoubleFunction elements(Node node, List<Tensor> inputs) {
    Shape shape = node.shape();
    if (node instanceof Node.Apply apply) {
      List<IntToDoubleFunction> operands =
          inputs.stream().map(input -> reader(input, plain(input).broadcast(shape))).toList();
      IntToDoubleFunction x = operands.get(0);
      IntToDoubleFunction y = operands.size() > 1 ? operands.get(1) : i -> 0;
      IntToDoubleFunction z = operands.size() > 2 ? operands.get(2) : i -> 0;
      return i ->
          evaluate(apply.function(), x.applyAsDouble(i), y.applyAsDouble(i), z.applyAsDouble(i));
    }
    if (node instanceof Node.Concat concat) {
      int inner = (int) shape.sizeAfter(concat.axis());
      return i -> {
        int within = i % (shape.extent(concat.axis()) * inner);
        for (int part = 0; ; part++) {
          int length = inputs.get(part).shape().extent(concat.axis()) * inner;
          if (within < length) {
            return inputs
                .get(part)
                .get(i / (shape.extent(concat.axis()) * inner) * length + within);
          }
          within -= length;
        }
      };
    }
    if (node instanceof Node.Reduce reduce) {
      List<Sampling.Tap> all =
          IntStream.range(0, node.input().shape().extent(reduce.axis()))
              .mapToObj(index -> new Sampling.Tap(index, 1))
              .toList();
      return sampled(
          inputs.get(0)::get,
          node.input().shape(),
          new Sampling(reduce.axis(), List.of(all)),
          reduce.combine(),
          0);
    }
    Node.Resample resample = (Node.Resample) node;
    IntToDoubleFunction result = inputs.get(0)::get;
    Shape current = node.input().shape();
    for (Sampling sampling : resample.samplings()) {
      result = sampled(result, current, sampling, resample.combine(), resample.fill());
      current = current.with(sampling.axis(), sampling.taps().size());
    }
    return result;
  }

  private static IntToDoubleFunction sampled(
      IntToDoubleFunction source,
      Shape shape,
      Sampling sampling,
      Elementwise combine,
      double fill) {
    int inner = (int) shape.sizeAfter(sampling.axis());
    int outputs = sampling.taps().size();
    return i ->
        sampling.taps().get(i / inner % outputs).stream()
            .mapToDouble(tap ->
                tap.weight()
                    * source.applyAsDouble(
                        (i / inner / outputs * shape.extent(sampling.axis()) + tap.index()) * inner
                            + i % inner))
            .reduce((x, y) -> evaluate(combine, x, y, 0))
            .orElse(fill);
  }

  private static Strides plain(Tensor tensor) {
    return Strides.of(tensor.shape(), Strides.NO_AXIS, Storage.FP32);
  }

  private static IntToDoubleFunction reader(Tensor tensor, Strides view) {
    if (view.equals(plain(tensor))) {
      return tensor::get;
    }
    int[] extents = view.shape().toArray();
    int[] strides = view.strides().stream().mapToInt(Integer::intValue).toArray();
    return index -> {
      int at = view.offset();
      for (int axis = extents.length - 1; axis >= 0; index /= extents[axis--]) {
        at += index % extents[axis] * strides[axis];
      }
      return tensor.get(at);
    };
  }

  private static double evaluate(Elementwise function, double x, double y, double z) {
    return switch (function) {
      case ABS -> Math.abs(x);
      case CEIL -> Math.ceil(x);
      case COS -> Math.cos(x);
      case ERF -> erf(x);
      case EXP -> Math.exp(x);
      case EXPM1 -> Math.expm1(x);
      case FLOOR -> Math.floor(x);
      case LOG -> Math.log(x);
      case ROUND -> Math.rint(x);
      case SIGMOID -> 1 / (1 + Math.exp(-x));
      case SIN -> Math.sin(x);
      case SOFTPLUS -> Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
      case SQRT -> Math.sqrt(x);
      case TANH -> Math.tanh(x);
      case TRUNCATE -> x < 0 ? Math.ceil(x) : Math.floor(x);
      case ADD -> x + y;
      case SUBTRACT -> x - y;
      case MULTIPLY -> x * y;
      case DIVIDE -> x / y;
      case POWER -> Math.pow(x, y);
      case MAX -> Math.max(x, y);
      case MIN -> Math.min(x, y);
      case EQUAL -> x == y ? 1 : 0;
      case LESS -> x < y ? 1 : 0;
      case CLIP -> Math.min(Math.max(x, y), z);
      case WHERE -> x != 0 ? y : z;
    };
  }

  /** By the series whose terms are all positive. */
  private static double erf(double x) {
    if (Math.abs(x) > 6) {
      return Math.signum(x);
    }
    double sum = 0;
    double term = x;
    for (int n = 1; n < 200; n++) {
      sum += term;
      term *= 2 * x * x / (2 * n + 1);
    }
    return 2 / Math.sqrt(Math.PI) * Math.exp(-x * x) * sum;
  }
}
