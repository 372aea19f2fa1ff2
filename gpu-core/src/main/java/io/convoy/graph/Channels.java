package io.convoy.graph;

/** A convolution's channels. Each group of outputs reads only its own group of inputs. */
public record Channels(int inputs, int outputs, int groups) {
  public int inputsPerGroup() {
    return inputs / groups;
  }

  public int outputsPerGroup() {
    return outputs / groups;
  }
}
