package io.convoy.ops;

import static java.util.Objects.requireNonNull;

import io.convoy.graph.Activation;
import io.convoy.graph.Conv2d;
import io.convoy.graph.Requantization;
import io.convoy.kernels.ActivationFunction;
import io.convoy.kernels.EpilogueKind;
import io.convoy.kernels.Target;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.Tensor;
import io.convoy.tensor.TensorType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The host's side of {@code epilogue.cl}. */
final class Epilogue implements AutoCloseable {

  private final Format output;
  private final Activation activation;
  private final @Nullable Multipliers multipliers;
  private @Nullable DeviceBuffer scaling;

  private Epilogue(Format output, Activation activation, @Nullable Multipliers multipliers) {
    this.output = output;
    this.activation = activation;
    this.multipliers = multipliers;
  }

  static Epilogue of(Conv2d conv, TensorType input, Format output) {
    Requantization requantization = conv.requantization();
    if (requantization == null) {
      return new Epilogue(output, conv.activation(), null);
    }
    Quantization given = requireNonNull(input.quantization());
    Quantization result = requantization.output(given);
    Activation levels =
        Activation.clip(level(conv.activation().a(), result), level(conv.activation().b(), result));
    return new Epilogue(output, levels, new Multipliers(requantization, given.scale()));
  }

  static Arguments plainArguments(Region output, int pitch) {
    return new Arguments()
        .region(output)
        .ints(pitch, pitch)
        .buffer(null)
        .buffer(null)
        .floats(Activation.IDENTITY.a(), Activation.IDENTITY.b());
  }

  /** For products whose raw sums are wanted. */
  static EpilogueKind plainKind(Target target) {
    return new EpilogueKind(
        ActivationFunction.CLIP, EpilogueKind.Requantization.NONE, target.isCpu());
  }

  /** On a CPU the check for padding lanes costs less than a second program would. */
  EpilogueKind kind(Target target) {
    return new EpilogueKind(
        activation.function(),
        multipliers == null ? EpilogueKind.Requantization.NONE : multipliers.kind(),
        target.isCpu() || output.channels() != output.pitch());
  }

  void upload(Queue queue, int lanes) {
    if (multipliers != null) {
      scaling = queue.upload(multipliers.table(output, lanes));
    }
  }

  DeviceBuffer uploadBias(Queue queue, Conv2d conv) {
    ByteBuffer words = ByteBuffer.allocate(4 * output.pitch()).order(ByteOrder.LITTLE_ENDIAN);
    Tensor bias = conv.bias();
    for (int i = 0; bias != null && i < bias.size(); i++) {
      words.putInt(
          4 * i,
          multipliers == null ? Float.floatToRawIntBits((float) bias.get(i)) : (int) bias.get(i));
    }
    return queue.upload(words);
  }

  Arguments arguments(Region to, PreparedWeights weights) {
    return new Arguments()
        .region(to)
        .ints(output.pitch(), output.channels())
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
