package io.convoy.graph;

import io.convoy.tensor.Shape;

/** A convolution's channels. Each group of outputs reads only its own group of inputs. */
public record Channels(int inputs, int outputs, int groups) {
  /** From the shape of the weights, as {@link Conv2d} describes it. */
  public static Channels of(Shape weights, int groups, boolean transposed) {
    int grouped = weights.extent(1) * groups;
    return transposed
        ? new Channels(weights.extent(0), grouped, groups)
        : new Channels(grouped, weights.extent(0), groups);
  }

  public int inputsPerGroup() {
    return inputs / groups;
  }

  public int outputsPerGroup() {
    return outputs / groups;
  }
}
