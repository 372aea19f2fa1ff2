package io.convoy.engine;

import io.convoy.graph.Value;
import io.convoy.kernels.Formula;
import io.convoy.kernels.Storage;
import io.convoy.ops.Boundary;
import io.convoy.ops.MapOp;
import io.convoy.ops.Plain;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Format;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Strides;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds the steps of a plan that move data: in from the batch, between forms, and out again. */
record Transfers(Queue queue, Plan plan, Placement placement) {
  Located load(int input, Value value) {
    Shape shape = value.node().shape();
    Optional<Placement.Form> wish = placement.wishFor(value.node());
    // A scalar gets an axis for its channel.
    Shape ranked = shape.rank() == 0 ? Shape.of(1) : shape;
    int axis =
        wish.map(Placement.Form::channelAxis)
            .filter(wished -> wished == Strides.NO_AXIS || isAtAnEnd(shape, wished))
            .orElse(shape.rank() == 3 ? 0 : ranked.rank() - 1);
    Strides strides =
        Strides.of(ranked, axis, wish.map(Placement.Form::storage).orElse(Storage.FP32));
    Located output = placement.fresh(strides);
    Format format =
        axis == Strides.NO_AXIS
            ? new Format((int) shape.size(), 1, strides.storage(), Format.PLANAR)
            : strides.asPixels(axis).orElseThrow();
    Boundary.Import boundary =
        Boundary.importing(queue.context(), plain(value.type(), ranked, Math.max(0, axis)), format);
    plan.add(
        "import",
        (on, frame) ->
            boundary.run(
                on,
                frame.input().start(),
                frame.starts(),
                frame.firstStarts().get(input),
                output.at(frame),
                frame.rows()),
        List.of(output));
    return shape.rank() == 0 ? output.seen(strides.reshaped(shape).orElseThrow()) : output;
  }

  void store(int output, Located value, TensorType type) {
    Shape shape = type.shape();
    int axis = value.strides().channelAxis();
    if (type.quantization() == null
        && (axis == Strides.NO_AXIS
            || !isAtAnEnd(shape, axis)
            || value.strides().asPixels(axis).isEmpty())) {
      Strides dense = Placement.Form.PLAIN.of(shape).withRowStride((int) shape.size());
      map(
          "export",
          Formula.IDENTITY,
          List.of(),
          List.of(value),
          new Located(dense, frame -> frame.outputs().get(output), null),
          null);
      return;
    }
    Shape ranked = shape.rank() == 0 ? Shape.of(1) : shape;
    int end = axis != Strides.NO_AXIS && isAtAnEnd(shape, axis) ? axis : 0;
    Located source =
        inForm(
            value.seen(value.strides().broadcast(ranked)),
            new Placement.Form(end, value.strides().storage()));
    Boundary.Export boundary =
        Boundary.exporting(
            queue.context(),
            source.strides().asPixels(end).orElseThrow(),
            plain(type, ranked, end));
    plan.add(
        "export",
        (on, frame) ->
            boundary.run(on, source.at(frame), frame.outputs().get(output), frame.rows()),
        List.of(source));
  }

  Located upload(Tensor constant) {
    Strides strides = Placement.Form.PLAIN.of(constant.shape());
    DeviceBuffer buffer =
        queue.upload(
            ByteBuffer.allocate(4 * strides.rowStride()).put(constant.toFloat32().bytes()).clear());
    plan.onClose(buffer::close);
    return new Located(strides.withRowStride(0), frame -> buffer.start(), null);
  }

  /** The tensor itself if it can be read pixel by pixel in that form, or else a copy that can. */
  Located inForm(Located value, Placement.Form form) {
    if (value.strides().storage() == form.storage() && form.strideOf(value.strides()).isPresent()) {
      return value;
    }
    Located copy = placement.fresh(form.of(value.strides().shape()));
    copy(value, copy);
    return copy;
  }

  void copy(Located from, Located to) {
    map("copy", Formula.IDENTITY, List.of(), List.of(from), to, null);
  }

  /** For a tensor that was written in parts, none of which covered its padding lanes. */
  void zeroPadding(Located tensor) {
    Strides strides = tensor.strides();
    int axis = strides.channelAxis();
    int channels = axis == Strides.NO_AXIS ? 4 : strides.shape().extent(axis);
    if (Format.pitchOf(channels) > channels) {
      map(
          "zero",
          Formula.IDENTITY,
          List.of(),
          List.of(),
          tensor.seen(strides.sliced(axis, channels, 1, Format.pitchOf(channels) - channels)),
          null);
    }
  }

  void map(
      String kind,
      Formula formula,
      List<Float> constants,
      List<Located> operands,
      Located output,
      MapOp.@Nullable Reduction reduction) {
    MapOp op =
        new MapOp(
            queue,
            formula,
            constants,
            operands.stream().map(Located::strides).toList(),
            output.strides(),
            reduction);
    plan.onClose(op::close);
    plan.add(
        kind,
        (on, frame) ->
            op.run(
                on,
                operands.stream().map(operand -> operand.at(frame)).toList(),
                output.at(frame),
                frame.rows()),
        Stream.concat(operands.stream(), Stream.of(output)).toList());
  }

  private static boolean isAtAnEnd(Shape shape, int axis) {
    return shape.sizeBefore(axis) == 1 || shape.sizeAfter(axis) == 1;
  }

  private static Plain plain(TensorType type, Shape shape, int axis) {
    boolean first = shape.sizeBefore(axis) == 1;
    int pixels = (int) (shape.size() / shape.extent(axis));
    return Plain.of(
        new TensorType(
            first ? Shape.of(shape.extent(axis), pixels) : Shape.of(pixels, shape.extent(axis)),
            type.quantization()),
        first ? Layout.CHW : Layout.HWC);
  }
}
