package io.convoy.graph.node;

import io.convoy.graph.Activation;
import io.convoy.graph.Algorithm;
import io.convoy.graph.Channels;
import io.convoy.graph.Conv2d;
import io.convoy.graph.Precision;
import io.convoy.graph.Requantizing;
import io.convoy.graph.Window;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of a convolution but its input.
 *
 * @param identity equal for the same layer in the plans for different row shapes
 * @param weights constant; as in {@link Conv2d}, and centred if quantised
 * @param fusible whether what follows may be folded in, which changes rounding a little
 */
public record Filters(
    Object identity,
    Node weights,
    @Nullable Node bias,
    Window window,
    int groups,
    Activation activation,
    Algorithm algorithm,
    Precision precision,
    @Nullable Requantizing requantizing,
    boolean fusible) {

  public Channels channels() {
    return Channels.of(weights.shape(), groups, window.transposed());
  }

  public Filters in(Precision other) {
    return new Filters(
        identity,
        weights,
        bias,
        window,
        groups,
        activation,
        algorithm,
        other,
        requantizing,
        fusible);
  }

  /** With other weights and bias, which {@code change} tells apart from these. */
  public Filters with(Node newWeights, @Nullable Node newBias, Object change) {
    return new Filters(
        List.of(identity, change),
        newWeights,
        newBias,
        window,
        groups,
        activation,
        algorithm,
        precision,
        requantizing,
        fusible);
  }
}
