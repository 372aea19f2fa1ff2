package io.convoy.ops;

import io.convoy.graph.Activation;
import io.convoy.graph.Requantizing;
import io.convoy.kernels.ActivationFunction;
import io.convoy.kernels.EpilogueKind;
import io.convoy.kernels.Formula;
import io.convoy.kernels.Target;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Format;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The host's side of {@code epilogue.cl}. */
final class Epilogue implements AutoCloseable {
  private final Format output;
  private final Finish finish;
  private final Activation activation;
  private final @Nullable Multipliers multipliers;
  private @Nullable DeviceBuffer scaling;

  Epilogue(Finish finish, Format output) {
    this.output = output;
    this.finish = finish;
    Activation real = finish.activation();
    Requantizing integers = finish.requantizing();
    activation =
        integers == null
            ? real
            : Activation.clip(
                level(real.a(), integers.output()), level(real.b(), integers.output()));
    multipliers =
        integers == null ? null : new Multipliers(integers.settings(), integers.inputScale());
  }

  /** For products whose raw sums are wanted. */
  static EpilogueKind plainKind(Target target) {
    return new EpilogueKind(
        ActivationFunction.CLIP,
        EpilogueKind.Requantization.NONE,
        Formula.IDENTITY,
        false,
        target.isCpu());
  }

  static Arguments plainArguments(Region output, int pitch) {
    return plainArguments(output, pitch, pitch);
  }

  static Arguments plainArguments(Region output, int pitch, int channels) {
    return new Arguments()
        .region(output)
        .ints(pitch, channels)
        .buffer(null)
        .buffer(null)
        .floats(Activation.IDENTITY.a(), Activation.IDENTITY.b())
        .region(output)
        .ints(0);
  }

  /** On a CPU the check for padding lanes costs less than a second program would. */
  EpilogueKind kind(Target target) {
    boolean formulaAlone =
        activation.equals(Activation.IDENTITY) && !finish.formula().steps().isEmpty();
    return new EpilogueKind(
        formulaAlone ? ActivationFunction.NONE : activation.function(),
        multipliers == null ? EpilogueKind.Requantization.NONE : multipliers.kind(),
        finish.formula(),
        finish.residualStride() != Finish.NO_RESIDUAL,
        target.isCpu() || output.channels() != output.pitch());
  }

  void upload(Queue queue, int lanes) {
    if (multipliers != null) {
      scaling = queue.upload(multipliers.table(output, lanes));
    } else if (!finish.constants().isEmpty()) {
      scaling = queue.upload(Tensor.of(finish.constants()).bytes());
    }
  }

  DeviceBuffer uploadBias(Queue queue, @Nullable Tensor bias) {
    ByteBuffer words = ByteBuffer.allocate(4 * output.pitch()).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; bias != null && i < bias.size(); i++) {
      words.putInt(
          4 * i,
          multipliers == null ? Float.floatToRawIntBits((float) bias.get(i)) : (int) bias.get(i));
    }
    return queue.upload(words);
  }

  /** For a launch that starts at an output pixel, counted across the batch. */
  Arguments arguments(Operation operation, long firstPixel, PreparedWeights weights) {
    int residualStride = Math.max(0, finish.residualStride());
    long step = firstPixel * output.storage().bytes();
    return new Arguments()
        .region(operation.output().plus(step * output.stride()))
        .ints(output.stride(), output.channels())
        .then(constants(weights))
        .region(operation.residual().plus(step * residualStride))
        .ints(residualStride);
  }

  /** The part of the arguments that names no tensor. */
  Arguments constants(PreparedWeights weights) {
    return new Arguments()
        .buffer(weights.bias())
        .buffer(scaling)
        .floats(activation.a(), activation.b());
  }

  @Override
  public void close() {
    if (scaling != null) {
      scaling.close();
    }
  }

  /** A real bound as {@code q - zeroPoint}. Ties go away from zero, as in ACL and TFLite. */
  private static float level(float bound, Quantization quantization) {
    float ratio = bound / quantization.scale();
    double level = Math.copySign(Math.floor(Math.abs((double) ratio) + 0.5), ratio);
    return (float) Math.max(quantization.lowest(), Math.min(quantization.highest(), level));
  }
}
