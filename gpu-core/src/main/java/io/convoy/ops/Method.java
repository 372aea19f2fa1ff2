package io.convoy.ops;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.graph.Channels;
import io.convoy.kernels.Target;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;

/** What differs between convolution algorithms. */
interface Method extends AutoCloseable {
  /** The vector width with which the kernel that holds the epilogue writes. */
  int outputLanes();

  Object weightsLayout();

  /** How the weight matrix is grouped. */
  default Channels matrixChannels(Channels channels) {
    return channels;
  }

  /** Takes a matrix from {@link WeightsReshape#forConvolution}. */
  DeviceBuffer pack(Queue queue, DeviceBuffer matrix);

  default long workspaceBytes(int rows) {
    return 0;
  }

  /** Starts building the kernels that it deferred. */
  default void buildAhead() {}

  void run(Queue queue, PreparedWeights weights, Operation operation);

  @Override
  void close();

  /** The most units of work to do at a time, so that their scratch memory stays bounded. */
  static int mostInChunk(Target target, long units, long bytesEach) {
    // A CPU's scratch memory should still be in its cache when it is read back.
    long budget = target.isCpu() ? 8 << 20 : 256 << 20;
    return (int) Math.min(units, Math.max(1, budget / bytesEach));
  }

  /** Divides the units evenly among as few chunks as {@link #mostInChunk} allows. */
  static int chunk(Target target, int units, long bytesEach) {
    return ceilDiv(units, ceilDiv(units, mostInChunk(target, units, bytesEach)));
  }
}
