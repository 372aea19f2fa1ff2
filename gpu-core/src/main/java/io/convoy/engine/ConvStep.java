package io.convoy.engine;

import io.convoy.graph.node.Node;
import io.convoy.ops.Convolution;
import io.convoy.ops.FusedDepthwise;
import io.convoy.ops.FusedPool;
import io.convoy.ops.Operation;
import io.convoy.runtime.Context;
import io.convoy.runtime.Queue;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A convolution as a step of a plan.
 *
 * @param images in each row
 */
record ConvStep(
    Convolution convolution,
    WeightStore.Entry weights,
    Located input,
    @Nullable Located residual,
    Located output,
    int images)
    implements Plan.Work {

  void addTo(Plan plan) {
    if (residual != null
        && residual.slot() != null
        && output.slot() != null
        && !residual.slot().equals(input.slot())
        && residual.strides().equals(output.strides())) {
      output.slot().mayOverwrite(residual.slot());
    }
    plan.needsWorkspace(rows -> convolution.workspaceBytes(rows * images));
    plan.add("conv", this, List.of(input, other(), output));
  }

  /** Joins the step whose result it alone reads, if the two can run as one. */
  boolean addAfter(ConvStep first, Plan plan, Context context) {
    FusedDepthwise fused =
        input.equals(first.output)
            ? FusedDepthwise.of(context, first.convolution, convolution).orElse(null)
            : null;
    if (fused == null) {
      return false;
    }
    plan.remove(first);
    plan.needsWorkspace(rows -> fused.workspaceBytes(rows * images));
    plan.add(
        "conv",
        (queue, frame) ->
            fused.run(queue, first.weights.get(), weights.get(), operation(first.input, frame)),
        List.of(first.input, output));
    return true;
  }

  /** Takes on the pool that alone reads its result, if the two can run as one. */
  boolean addPool(Node.Resample pool, Located result, Plan plan, Context context) {
    FusedPool fused = FusedPool.of(context, convolution, pool, result.strides()).orElse(null);
    if (fused == null) {
      return false;
    }
    plan.remove(this);
    plan.add(
        "conv",
        (queue, frame) ->
            fused.run(
                queue,
                weights.get(),
                new Operation(
                    input.at(frame), result.at(frame), frame.workspace(), frame.rows() * images)),
        List.of(input, result));
    return true;
  }

  @Override
  public void buildAhead() {
    convolution.buildAhead();
  }

  @Override
  public void run(Queue queue, Frame frame) {
    convolution.run(queue, weights.get(), operation(input, frame));
  }

  private Operation operation(Located from, Frame frame) {
    return new Operation(
        from.at(frame),
        output.at(frame),
        other().at(frame),
        frame.workspace(),
        frame.rows() * images);
  }

  private Located other() {
    return Objects.requireNonNullElse(residual, output);
  }
}
