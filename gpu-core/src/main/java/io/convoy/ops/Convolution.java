package io.convoy.ops;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Conv2d;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.DeviceException;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A convolution configured for one row shape on one device.
 *
 * <p>A {@link Conv2d} is validated when it is made. {@link #configure} then picks kernels and fills
 * the address table, {@link #prepare} lays out weights, and {@link #run} may be called from any
 * number of queues at once. Other weights of the same shape can be prepared and run at any time.
 */
public final class Convolution implements AutoCloseable {
  private final ConvProblem problem;
  private final Epilogue epilogue;
  private final Method method;
  private final Optional<PairedPixels> paired;

  private Convolution(
      ConvProblem problem, Epilogue epilogue, Method method, Optional<PairedPixels> paired) {
    this.paired = paired;
    this.problem = problem;
    this.epilogue = epilogue;
    this.method = method;
  }

  public static Convolution configure(Queue queue, Conv2d conv, TensorType input, Choice choice) {
    conv.outputType(input);
    return configure(
        queue,
        ConvProblem.of(conv, input.shape(), choice),
        Finish.of(conv.activation(), conv.requantizing(input)),
        choice);
  }

  public static Convolution configure(
      Queue queue, ConvProblem problem, Finish finish, Choice choice) {
    Target target = queue.context().target();
    require(choice.serves(problem, target), "Cannot run %s with %s", problem, choice);
    Epilogue epilogue = new Epilogue(finish, problem.output(target));
    Optional<PairedPixels> paired = PairedPixels.of(problem, choice);
    Method method =
        switch (choice.algorithm()) {
          case WINOGRAD -> byWinograd(queue.context(), problem, choice, epilogue);
          case DEPTHWISE ->
              choice.tile() instanceof Tile.Plane plane
                  ? new PlanarDepthwise(queue.context(), problem, plane, epilogue)
                  : new Depthwise(queue, problem, (Tile.Patch) choice.tile(), epilogue);
          default ->
              byMatrixProduct(
                  queue, paired.map(PairedPixels::problem).orElse(problem), choice, epilogue);
        };
    Convolution convolution = new Convolution(problem, epilogue, method, paired);
    try {
      epilogue.upload(queue, method.outputLanes());
      queue.finish(); // Other queues will read the tables.
      return convolution;
    } catch (DeviceException e) {
      convolution.close();
      throw e;
    }
  }

  public ConvProblem problem() {
    return problem;
  }

  Method method() {
    return method;
  }

  /** The scratch memory that a run of this many rows needs. */
  public long workspaceBytes(int rows) {
    return method.workspaceBytes(rows);
  }

  /** Convolutions whose layouts are equal can share prepared weights. */
  public Object weightsLayout() {
    return List.of(method.weightsLayout(), paired.map(pixels -> problem.x().padBefore() % 2));
  }

  /** Reshapes, transforms and packs the weights and bias of {@code conv}, on the device. */
  public PreparedWeights prepare(Queue queue, Conv2d conv) {
    require(
        conv.channels().equals(problem.channels())
            && conv.window().equals(problem.window())
            && Arithmetic.of(conv.precision(), conv.requantization()) == problem.arithmetic(),
        "Cannot bind %s: its shape, window or precision differs from the configured convolution's",
        conv);
    return prepare(queue, conv.centredWeights(), conv.bias());
  }

  /** The same for weights of the configured shape, less their zero point if quantised. */
  public PreparedWeights prepare(Queue queue, Tensor weights, @Nullable Tensor bias) {
    ConvProblem solved = paired.map(PairedPixels::problem).orElse(problem);
    try (DeviceBuffer matrix =
        WeightsReshape.forConvolution(
            queue,
            paired.map(pixels -> pixels.weights(weights)).orElse(weights),
            solved.window(),
            method.matrixChannels(solved.channels()))) {
      DeviceBuffer packed = method.pack(queue, matrix);
      DeviceBuffer offsets = null;
      try {
        offsets = epilogue.uploadBias(queue, bias);
        queue.finish();
        return new PreparedWeights(packed, offsets);
      } catch (DeviceException e) {
        Stream.of(packed, offsets).filter(Objects::nonNull).forEach(DeviceBuffer::close);
        throw e;
      }
    }
  }

  /** Starts building a GPU's programs, which the first run would otherwise begin with. */
  public void buildAhead() {
    method.buildAhead();
  }

  /** Enqueues the convolution. Tensors have the formats that {@link ConvProblem} gives. */
  public void run(Queue queue, PreparedWeights weights, Operation operation) {
    method.run(queue, weights, operation);
  }

  @Override
  public void close() {
    method.close();
    epilogue.close();
  }

  private static Method byWinograd(
      Context context, ConvProblem problem, Choice choice, Epilogue epilogue) {
    WinogradTiling tiling = WinogradTiling.of(problem, context.target(), choice.winogradTile());
    return choice.tile() instanceof Tile.Cpu cpu && FusedWinograd.suits(tiling, cpu)
        ? new FusedWinograd(context, tiling, cpu, epilogue)
        : new Winograd(context, tiling, (Tile.Matrix) choice.tile(), epilogue);
  }

  private static Method byMatrixProduct(
      Queue queue, ConvProblem problem, Choice choice, Epilogue epilogue) {
    Tile.Matrix tile = (Tile.Matrix) choice.tile();
    if (choice.algorithm() == Algorithm.INDIRECT || problem.isPointwise()) {
      return new Indirect(queue, problem, tile, epilogue);
    }
    return problem.window().transposed()
        ? new TransposedGemm(queue, problem, tile, epilogue)
        : new Gemm(queue, problem, tile, epilogue);
  }
}
