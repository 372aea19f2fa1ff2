package io.convoy.engine;

import static java.util.Objects.requireNonNull;

import io.convoy.graph.Conv2d;
import io.convoy.graph.DepthwiseConv2d;
import io.convoy.graph.Graph;
import io.convoy.graph.Op;
import io.convoy.graph.Quantize;
import io.convoy.kernels.Storage;
import io.convoy.ops.Arithmetic;
import io.convoy.ops.Boundary;
import io.convoy.ops.Choice;
import io.convoy.ops.ConvProblem;
import io.convoy.ops.Convolution;
import io.convoy.ops.Format;
import io.convoy.ops.Plain;
import io.convoy.ops.PreparedWeights;
import io.convoy.ops.Rescale;
import io.convoy.runtime.Context;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Layout;
import io.convoy.tensor.TensorType;
import io.convoy.tuning.Chooser;
import java.util.ArrayList;
import java.util.List;

/** Turns a graph into the steps that run it on rows of one format. */
final class Planner {
  /** A tensor on the device. */
  private record Value(TensorType type, Layout layout, Format format, Arena.Slot slot) {}

  private final Queue queue;
  private final Context context;
  private final Chooser chooser;
  private final WeightStore weights;
  private final Arena arena = new Arena();
  private final List<Plan.Step> steps = new ArrayList<>();
  private final List<Convolution> convolutions = new ArrayList<>();

  Planner(Queue queue, Chooser chooser, WeightStore weights) {
    this.queue = queue;
    this.chooser = chooser;
    this.weights = weights;
    context = queue.context();
  }

  Plan plan(Graph graph, RowFormat row) {
    try {
      Value value = load(row, graph);
      for (Op op : graph.ops()) {
        value = apply(resolved(op, value.type), value);
      }
      store(value);
      return new Plan(steps, convolutions, arena.pack());
    } catch (RuntimeException e) {
      convolutions.forEach(Convolution::close);
      throw e;
    }
  }

  private Value load(RowFormat row, Graph graph) {
    Layout layout = graph.imageLayout();
    TensorType type = row.type(layout);
    Storage storage =
        resolved(graph.ops().get(0), type) instanceof Conv2d conv ? storageOf(conv) : Storage.FP32;
    Value value = newValue(type, layout, storage);
    Boundary boundary =
        new Boundary(
            context,
            row instanceof RowFormat.OfImage image ? image.plain() : Plain.of(type, layout),
            value.format);
    add(
        (on, frame) ->
            boundary.importRows(
                on,
                frame.input().start(),
                frame.starts(),
                frame.firstRow(),
                frame.at(value.slot),
                frame.rows()),
        value.slot);
    return value;
  }

  private void store(Value value) {
    Boundary boundary = boundaryOf(value);
    add(
        (on, frame) -> boundary.exportRows(on, frame.at(value.slot), frame.output(), frame.rows()),
        value.slot);
  }

  private static Op resolved(Op op, TensorType input) {
    return op instanceof DepthwiseConv2d depthwise ? depthwise.over(input) : op;
  }

  private Value apply(Op op, Value input) {
    TensorType type = op.outputType(input.type);
    if (op instanceof Conv2d conv) {
      return convolve(conv, stored(arranged(input, conv.layout()), storageOf(conv)), type);
    }
    if (op instanceof Quantize quantize) {
      Storage storage = Arithmetic.INT8.storage(context.target());
      return rescale(
          Rescale.quantize(context, input.format, storage, quantize.quantization()),
          input,
          type,
          storage);
    }
    float scale = requireNonNull(input.type.quantization()).scale();
    return rescale(
        Rescale.multiply(context, input.format, Storage.FP32, scale), input, type, Storage.FP32);
  }

  private Value convolve(Conv2d conv, Value input, TensorType type) {
    Choice choice =
        chooser.choose(ConvProblem.of(conv, input.type.shape()), conv.algorithm()).choice();
    Convolution convolution = Convolution.configure(queue, conv, input.type, choice);
    convolutions.add(convolution);
    PreparedWeights prepared = weights.of(conv, convolution, queue);
    Value output = newValue(type, conv.layout(), input.format.storage());
    add(
        (on, frame) -> convolution.run(on, prepared, frame.between(input.slot, output.slot)),
        input.slot,
        output.slot);
    return output;
  }

  private Value rescale(Rescale rescale, Value input, TensorType type, Storage storage) {
    Value output = newValue(type, input.layout, storage);
    add(
        (on, frame) -> rescale.run(on, frame.between(input.slot, output.slot)),
        input.slot,
        output.slot);
    return output;
  }

  private Value stored(Value value, Storage storage) {
    return value.format.storage() == storage
        ? value
        : rescale(Rescale.multiply(context, value.format, storage, 1), value, value.type, storage);
  }

  /** The same tensor with another axis as its channels, by way of its plain form. */
  private Value arranged(Value value, Layout layout) {
    if (value.layout == layout) {
      return value;
    }
    Arena.Slot plain = arena.reserve(value.type.bytes());
    Value result = newValue(value.type, layout, value.format.storage());
    Boundary from = boundaryOf(value);
    Boundary to = boundaryOf(result);
    add(
        (on, frame) -> from.exportRows(on, frame.at(value.slot), frame.at(plain), frame.rows()),
        value.slot,
        plain);
    add(
        (on, frame) -> to.importRows(on, frame.at(plain), frame.at(result.slot), frame.rows()),
        plain,
        result.slot);
    return result;
  }

  private Boundary boundaryOf(Value value) {
    return new Boundary(context, Plain.of(value.type, value.layout), value.format);
  }

  private Storage storageOf(Conv2d conv) {
    return Arithmetic.of(conv).storage(context.target());
  }

  private Value newValue(TensorType type, Layout layout, Storage storage) {
    Format format = Format.of(type.shape(), layout, storage);
    return new Value(type, layout, format, arena.reserve(format.bytes()));
  }

  private void add(Plan.Step step, Arena.Slot... used) {
    for (Arena.Slot slot : used) {
      slot.usedAt(steps.size());
    }
    steps.add(step);
  }
}
