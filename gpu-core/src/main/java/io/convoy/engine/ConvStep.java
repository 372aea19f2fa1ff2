package io.convoy.engine;

import io.convoy.ops.Convolution;
import io.convoy.ops.FusedDepthwise;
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
