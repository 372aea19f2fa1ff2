package io.convoy.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.graph.Conv2d;
import io.convoy.kernels.Target;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Format;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import io.convoy.testing.Devices;
import io.convoy.testing.Numbers;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Runs one configured convolution with poisoned memory around it. */
final class Harness {
  private static final byte POISON = -1; // NaN in fp32 and in fp16.
  private static final int GUARD_BYTES = 1024;

  private Harness() {}

  /** Rows are CHW and one after another; quantised ones are {@code q}, not centred. */
  static double[] run(Target target, Conv2d conv, TensorType type, double[] rows, Choice choice) {
    try (Queue queue = Devices.context(target).newQueue();
        Convolution convolution = Convolution.configure(queue, conv, type, choice)) {
      return run(queue, convolution, conv, type, rows);
    }
  }

  static double[] run(
      Queue queue, Convolution convolution, Conv2d conv, TensorType type, double[] rows) {
    Context context = queue.context();
    ConvProblem problem = convolution.problem();
    TensorType resultType = conv.outputType(type);
    Format in = problem.input(context.target());
    Format out = problem.output(context.target());
    int count = (int) (rows.length / type.shape().size());
    ByteBuffer result = ByteBuffer.allocate((int) (count * resultType.bytes()));
    try (PreparedWeights weights = convolution.prepare(queue, conv);
        DeviceBuffer plainInput = queue.upload(encode(type.elementType(), rows));
        DeviceBuffer input = poisoned(queue, count * in.bytes());
        DeviceBuffer output = poisoned(queue, count * out.bytes());
        DeviceBuffer workspace = poisoned(queue, convolution.workspaceBytes(count));
        DeviceBuffer plainOutput = poisoned(queue, result.capacity())) {
      Boundary.importing(context, Plain.of(type, Layout.CHW), in)
          .run(queue, plainInput.start(), inside(input), count);
      convolution.run(
          queue, weights, new Operation(inside(input), inside(output), inside(workspace), count));
      Boundary.exporting(context, out, Plain.of(resultType, Layout.CHW))
          .run(queue, inside(output), inside(plainOutput), count);
      queue.read(inside(plainOutput), result);
      List.of(output, workspace, plainOutput).forEach(buffer -> assertGuardsIntact(queue, buffer));
      if (!out.isPlanar()) {
        assertPaddingLanesAreZero(queue, output, out, count);
      }
    }
    return Tensor.ofBytes(
            resultType.elementType(), Shape.of((int) (count * resultType.shape().size())), result)
        .values()
        .toArray();
  }

  private static ByteBuffer encode(ElementType type, double[] values) {
    if (type == ElementType.FLOAT32) {
      return Numbers.tensor(values, values.length).bytes();
    }
    ByteBuffer bytes = ByteBuffer.allocate(values.length);
    Arrays.stream(values).forEach(value -> bytes.put((byte) (int) value));
    return bytes.flip();
  }

  private static DeviceBuffer poisoned(Queue queue, long bytes) {
    DeviceBuffer buffer = queue.context().allocate(bytes + 2 * GUARD_BYTES);
    queue.fill(buffer, POISON);
    return buffer;
  }

  private static Region inside(DeviceBuffer buffer) {
    return buffer.start().plus(GUARD_BYTES);
  }

  private static void assertGuardsIntact(Queue queue, DeviceBuffer buffer) {
    for (long offset : new long[] {0, buffer.bytes() - GUARD_BYTES}) {
      ByteBuffer guard = ByteBuffer.allocate(GUARD_BYTES);
      queue.read(buffer.start().plus(offset), guard);
      assertThat(IntStream.range(0, GUARD_BYTES).filter(i -> guard.get(i) != POISON).count())
          .as("bytes written outside a tensor")
          .isZero();
    }
  }

  private static void assertPaddingLanesAreZero(
      Queue queue, DeviceBuffer buffer, Format format, int rows) {
    int width = format.storage().bytes();
    int pixelBytes = format.pitch() * width;
    ByteBuffer lastPixel = ByteBuffer.allocate(pixelBytes);
    queue.read(inside(buffer).plus(rows * format.bytes() - pixelBytes), lastPixel);
    assertThat(Arrays.copyOfRange(lastPixel.array(), format.channels() * width, pixelBytes))
        .as("padding lanes")
        .isEqualTo(new byte[pixelBytes - format.channels() * width]);
  }
}
