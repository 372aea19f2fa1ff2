package io.convoy.tuning;

import io.convoy.graph.Activation;
import io.convoy.graph.Algorithm;
import io.convoy.graph.Conv2d;
import io.convoy.graph.Requantization;
import io.convoy.ops.Boundary;
import io.convoy.ops.Choice;
import io.convoy.ops.ConvProblem;
import io.convoy.ops.Convolution;
import io.convoy.ops.Operation;
import io.convoy.ops.Plain;
import io.convoy.ops.PreparedWeights;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Lease;
import io.convoy.runtime.Queue;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Format;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Random;
import java.util.stream.DoubleStream;

/** Checks and times choices for one convolution, on random data that is already on the device. */
public final class Trial implements AutoCloseable {
  private static final byte NAN_BYTE = -1;
  private static final int SAMPLES = 5;

  /**
   * The outcome for one choice.
   *
   * @param seconds the median time of one run over all rows
   */
  public record Result(Choice choice, boolean correct, double seconds, long workspaceBytes) {}

  private final Queue queue;
  private final Conv2d conv;
  private final TensorType type;
  private final ConvProblem problem;
  private final int rows;
  private final SpotCheck check;
  private final DeviceBuffer input;
  private final DeviceBuffer output;

  /** The trial draws its own weights. */
  public Trial(Queue queue, LayerSpec layer, int rows) {
    this.queue = queue;
    this.rows = rows;
    problem = layer.problem();
    Random random = new Random(1);
    conv = randomised(layer.conv(), random);
    boolean quantized = conv.requantization() != null;
    type =
        new TensorType(
            Shape.of(problem.channels().inputs(), problem.height(), problem.width()),
            quantized ? new Quantization(ElementType.INT8, 1 / 64f, 0) : null);
    Tensor drawn = draw(type.shape(), random, quantized);
    Tensor row =
        layer.rectified() ? Tensor.generate(drawn.shape(), i -> Math.max(0, drawn.get(i))) : drawn;
    check = new SpotCheck(conv, type, row);

    Context context = queue.context();
    Format format = problem.input(context.target());
    input = context.allocate(rows * format.bytes());
    output = context.allocate(rows * problem.output(context.target()).bytes());
    try (DeviceBuffer plain = queue.upload(row.bytes());
        DeviceBuffer allAtZero = queue.upload(ByteBuffer.allocate(4 * rows))) {
      Boundary.importing(context, planes(type.shape()), format)
          .run(queue, plain.start(), allAtZero, 0, input.start(), rows);
    }
  }

  public ConvProblem problem() {
    return problem;
  }

  /** Times a choice, in samples that each last at least {@code sampleSeconds}. */
  public Result run(Choice choice, double sampleSeconds) {
    try (Convolution convolution = Convolution.configure(queue, conv, type, choice);
        PreparedWeights weights = convolution.prepare(queue, conv);
        DeviceBuffer workspace = queue.context().allocate(convolution.workspaceBytes(rows))) {
      Operation operation = new Operation(input.start(), output.start(), workspace.start(), rows);
      Runnable work = () -> convolution.run(queue, weights, operation);
      queue.fill(output, NAN_BYTE);
      work.run();
      boolean correct = check.accepts(outputRow(0)) && check.accepts(outputRow(rows - 1));
      return new Result(
          choice, correct, secondsPerCall(queue, work, sampleSeconds), workspace.bytes());
    }
  }

  /** The median time of work that is enqueued back to back. */
  public static double secondsPerCall(Queue queue, Runnable work, double sampleSeconds) {
    double first = time(queue, work, 1);
    int calls = (int) Math.ceil(sampleSeconds / first);
    // One long run is as steady as many short ones.
    int samples = first > 10 * sampleSeconds ? 1 : SAMPLES;
    return DoubleStream.generate(() -> time(queue, work, calls))
        .limit(samples)
        .sorted()
        .toArray()[samples / 2];
  }

  @Override
  public void close() {
    try (output) {
      input.close();
    }
  }

  private static double time(Queue queue, Runnable work, int calls) {
    queue.finish();
    long start = System.nanoTime();
    for (int i = 0; i < calls; i++) {
      work.run();
    }
    queue.finish();
    return (System.nanoTime() - start) * 1e-9 / calls;
  }

  private FloatBuffer outputRow(int row) {
    Format format = problem.output(queue.context().target());
    Shape shape = conv.outputType(type).shape();
    ByteBuffer bytes =
        ByteBuffer.allocate(Math.toIntExact(4 * shape.size())).order(ByteOrder.LITTLE_ENDIAN);
    try (Lease<DeviceBuffer> plain = queue.context().borrow(bytes.capacity())) {
      Boundary.exporting(queue.context(), format, planes(shape))
          .run(queue, output.start().plus(row * format.bytes()), plain.buffer().start(), 1);
      queue.read(plain.buffer().start(), bytes);
    }
    return bytes.asFloatBuffer();
  }

  private static Plain planes(Shape shape) {
    return Plain.of(new TensorType(shape, null), Layout.CHW);
  }

  private static Conv2d randomised(Conv2d layer, Random random) {
    Requantization given = layer.requantization();
    float spread = (float) Math.sqrt(layer.window().taps() * layer.channels().inputsPerGroup());
    return new Conv2d(
        draw(layer.weights().shape(), random, given != null),
        draw(Shape.of(layer.channels().outputs()), random, given != null),
        layer.window(),
        layer.groups(),
        SpotCheck.supports(layer.activation()) && given == null
            ? layer.activation()
            : Activation.IDENTITY,
        Layout.CHW,
        Algorithm.AUTO,
        layer.precision(),
        given == null
            ? null
            : new Requantization(
                Tensor.of(Shape.of(1), 1 / 64f),
                Tensor.ofInts(Shape.of(1), 0),
                spread / 32,
                0,
                given.mode()));
  }

  private static Tensor draw(Shape shape, Random random, boolean integers) {
    return Tensor.generate(
        shape, i -> integers ? random.nextInt(256) - 128 : 2 * random.nextFloat() - 1);
  }
}
