package io.convoy.ops;

import io.convoy.graph.Channels;
import io.convoy.kernels.Kernels;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;
import io.convoy.tensor.Format;

/** An algorithm whose weights are {@code [tap][output]}. */
interface DepthwiseMethod extends Method {
  static Packing packingFor(ConvProblem problem) {
    int pitch = Format.pitchOf(problem.channels().outputs());
    return new Packing(
        Kernels.preparation(),
        new Sets(asOneGroup(problem.channels()), 1),
        problem.window().taps(),
        1,
        pitch,
        false,
        pitch,
        1);
  }

  @Override
  Packing weightsLayout();

  @Override
  default Channels matrixChannels(Channels channels) {
    return asOneGroup(channels);
  }

  @Override
  default DeviceBuffer pack(Queue queue, DeviceBuffer matrix) {
    return weightsLayout().pack(queue, matrix);
  }

  /** Filters that are each one channel deep. */
  private static Channels asOneGroup(Channels channels) {
    return new Channels(1, channels.outputs(), 1);
  }
}
