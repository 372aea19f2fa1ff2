package io.convoy.engine;

import io.convoy.graph.Activation;
import io.convoy.graph.Graph;
import io.convoy.graph.RowFormat;
import io.convoy.graph.Value;
import io.convoy.graph.node.Filters;
import io.convoy.graph.node.Folder;
import io.convoy.graph.node.Node;
import io.convoy.kernels.Elementwise;
import io.convoy.kernels.Formula;
import io.convoy.kernels.Storage;
import io.convoy.ops.Arithmetic;
import io.convoy.ops.ConvProblem;
import io.convoy.ops.Convolution;
import io.convoy.ops.Finish;
import io.convoy.ops.MapOp;
import io.convoy.ops.ProductOp;
import io.convoy.ops.ResampleOp;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Strides;
import io.convoy.tuning.Chooser;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Turns a graph into the steps that run it on rows of one format. */
final class Planner {
  private final Queue queue;
  private final Chooser chooser;
  private final WeightStore weights;
  private final Plan plan;
  private final Folder folder;
  private final Uses uses;
  private final Fusion fusion;
  private final Placement placement;
  private final Transfers transfers;
  private final Map<Node, Located> located = new HashMap<>();
  private final Map<Node, ConvStep> convolved = new HashMap<>();

  private Planner(
      Queue queue,
      Chooser chooser,
      WeightStore weights,
      Plan plan,
      Folder folder,
      List<Node> outputs) {
    this.queue = queue;
    this.chooser = chooser;
    this.weights = weights;
    this.plan = plan;
    this.folder = folder;
    uses = new Uses(outputs);
    fusion = new Fusion(uses);
    placement = new Placement(uses, plan.arena(), queue.context().target());
    transfers = new Transfers(queue, plan, placement);
  }

  static Plan plan(
      Graph graph,
      List<RowFormat> row,
      boolean widened,
      Queue queue,
      Chooser chooser,
      WeightStore weights) {
    List<Value> inputs = row.stream().map(graph::typeOf).map(Value::input).toList();
    List<Value> results = graph.lower(inputs);
    Folder folder = new Folder();
    List<Node> outputs = AffineFolding.apply(results.stream().map(Value::node).toList(), folder);
    if (widened || Widening.hidesNan(outputs)) {
      outputs = Widening.apply(outputs);
    }
    Plan plan = new Plan();
    try {
      Planner planner = new Planner(queue, chooser, weights, plan, folder, outputs);
      for (int i = 0; i < row.size(); i++) {
        planner.located.put(inputs.get(i).node(), planner.transfers.load(i, inputs.get(i)));
      }
      planner.computeAll();
      for (int i = 0; i < outputs.size(); i++) {
        planner.transfers.store(i, planner.locate(outputs.get(i)), results.get(i).type());
      }
      plan.buildAhead();
      weights.prepareRequested(queue);
      plan.layOut();
      return plan;
    } catch (RuntimeException e) {
      plan.close();
      weights.dropRequests();
      throw e;
    }
  }

  private void computeAll() {
    for (Node node : uses.order()) {
      if (!node.isConstant() && !fusion.isAbsorbed(node) && !located.containsKey(node)) {
        located.put(node, compute(node));
      }
    }
  }

  private Located locate(Node node) {
    return located.computeIfAbsent(node, constant -> transfers.upload(folder.value(constant)));
  }

  private Located compute(Node node) {
    if (node instanceof Node.View view) {
      Located input = locate(node.input());
      return input.seen(view.of(input.strides()));
    }
    if (node instanceof Node.Reshape) {
      return reshape(node);
    }
    if (node instanceof Node.Concat concat) {
      return concatenate(concat);
    }
    if (node instanceof Node.Resample resample) {
      return resample(resample);
    }
    if (node instanceof Node.Product product) {
      return multiply(product);
    }
    if (node instanceof Node.Conv conv) {
      return convolve(
          conv,
          conv,
          new Fusion.Fused(conv.shape(), Formula.IDENTITY, List.of(), List.of(conv), conv));
    }
    Fusion.Fused group = fusion.groupOf(node, folder);
    return group.conv() == null ? map(node, group) : convolve(node, group.conv(), group);
  }

  private Located convolve(Node result, Node.Conv conv, Fusion.Fused tail) {
    Filters filters = conv.filters();
    Placement.Form form = placement.formOf(conv);
    Located input = transfers.inForm(locate(conv.input()), form);
    Located residual =
        tail.operands().size() > 1 ? transfers.inForm(locate(tail.operands().get(1)), form) : null;
    Located output = placement.place(result, form);
    ToIntFunction<Located> stride = tensor -> form.strideOf(tensor.strides()).orElseThrow();

    Shape shape = conv.input().shape();
    int images = conv.isDense() ? 1 : shape.extent(0);
    ConvProblem problem =
        ConvProblem.of(conv).withStrides(stride.applyAsInt(input), stride.applyAsInt(output));
    Finish finish =
        finish(filters, tail, residual == null ? Finish.NO_RESIDUAL : stride.applyAsInt(residual));
    Convolution convolution =
        Convolution.configure(
            queue, problem, finish, chooser.choose(problem, filters.algorithm()).choice());
    plan.onClose(convolution::close);
    if (problem.arithmetic() == Arithmetic.FP16 && form.storage() == Storage.FP16) {
      plan.mayOverflow();
    }
    ConvStep step =
        new ConvStep(
            convolution, weights.request(filters, convolution), input, residual, output, images);
    if (!convolvedFor(conv)
        .map(before -> step.addAfter(before, plan, queue.context()))
        .orElse(false)) {
      step.addTo(plan);
      convolved.put(result, step);
    }
    return output;
  }

  /** The step that computes the reader's input, if nothing else needs that. */
  private Optional<ConvStep> convolvedFor(Node reader) {
    Node input = reader.input();
    return Optional.ofNullable(convolved.get(input)).filter(step -> uses.hasOneReader(input));
  }

  /** A lone clip, the commonest tail, needs no program of its own. */
  private static Finish finish(Filters filters, Fusion.Fused tail, int residualStride) {
    List<Formula.Step> steps = tail.formula().steps();
    List<Float> bounds = tail.constants();
    if (steps.size() == 1
        && steps.get(0).function() == Elementwise.CLIP
        && steps.get(0).arguments().get(0).source() == Formula.Source.OPERAND
        && bounds.size() == 2
        && bounds.get(0) <= bounds.get(1)) {
      return Finish.of(Activation.clip(bounds.get(0), bounds.get(1)), null);
    }
    return new Finish(
        filters.activation(), filters.requantizing(), tail.formula(), bounds, residualStride);
  }

  private Located map(Node node, Fusion.Fused group) {
    List<Located> operands =
        group.operands().stream()
            .map(this::locate)
            .map(operand -> operand.seen(operand.strides().broadcast(group.shape())))
            .toList();
    MapOp.Reduction reduction =
        node instanceof Node.Reduce reduce
            ? new MapOp.Reduction(reduce.axis(), reduce.combine())
            : null;
    List<Strides> strides = operands.stream().map(Located::strides).toList();
    Located output = placement.place(node, placement.formOf(node, strides));
    transfers.map(
        reduction == null ? "map" : "reduce",
        group.formula(),
        group.constants(),
        operands,
        output,
        reduction);
    return output;
  }

  private Located multiply(Node.Product node) {
    Placement.Form byColumns = new Placement.Form(node.rank() - 1, Storage.FP32);
    Located left = locate(node.input());
    Located right = transfers.inForm(locate(node.inputs().get(1)), byColumns);
    Located output = placement.place(node, byColumns);
    ProductOp op = new ProductOp(queue, left.strides(), right.strides(), output.strides());
    plan.onClose(op::close);
    plan.add(
        "product",
        (on, frame) -> op.run(on, left.at(frame), right.at(frame), output.at(frame), frame.rows()),
        List.of(left, right, output));
    return output;
  }

  private Located resample(Node.Resample node) {
    Located input = locate(node.input());
    Predicate<Placement.Form> possible =
        form ->
            node.samplings().stream().noneMatch(sampling -> sampling.axis() == form.channelAxis());
    Placement.Form form =
        Stream.concat(
                placement.wishFor(node).stream(),
                Stream.of(placement.following(node, List.of(input.strides()))))
            .filter(possible)
            .findFirst()
            .orElse(Placement.Form.PLAIN);
    Located output = placement.place(node, form);
    if (convolvedFor(node)
        .map(before -> before.addPool(node, output, plan, queue.context()))
        .orElse(false)) {
      return output;
    }
    ResampleOp op = new ResampleOp(queue, node, input.strides(), output.strides());
    plan.onClose(op::close);
    plan.add(
        "resample",
        (on, frame) -> op.run(on, input.at(frame), output.at(frame), frame.rows()),
        List.of(input, output));
    return output;
  }

  private Located reshape(Node node) {
    Located input = locate(node.input());
    Optional<Strides> inPlace = input.strides().reshaped(node.shape());
    if (inPlace.isPresent()) {
      return input.seen(inPlace.get());
    }
    Shape before = node.input().shape();
    Placement.Form form =
        placement
            .wishFor(node)
            .or(() ->
                node.rank() == 4
                    ? Optional.of(new Placement.Form(1, input.strides().storage()))
                    : Optional.empty())
            .filter(wish -> wish.of(node.shape()).reshaped(before).isPresent())
            .orElse(Placement.Form.PLAIN);
    Located output = placement.fresh(form.of(node.shape()));
    Strides asInput = output.strides().reshaped(before).orElseThrow();
    transfers.copy(input, output.seen(asInput));
    if (asInput.channelAxis() == Strides.NO_AXIS) {
      transfers.zeroPadding(output);
    }
    return output;
  }

  private Located concatenate(Node.Concat node) {
    List<Located> parts = node.inputs().stream().map(this::locate).toList();
    Located output =
        placement.place(
            node,
            placement
                .wishFor(node)
                .orElse(placement.following(node, parts.stream().map(Located::strides).toList())));
    int start = 0;
    for (Located part : parts) {
      int extent = part.strides().shape().extent(node.axis());
      Located place = output.seen(output.strides().sliced(node.axis(), start, 1, extent));
      if (!place.equals(part)) {
        transfers.copy(part, place);
      }
      start += extent;
    }
    if (output.strides().channelAxis() == node.axis()) {
      transfers.zeroPadding(output);
    }
    return output;
  }
}
