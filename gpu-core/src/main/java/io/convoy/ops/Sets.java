package io.convoy.ops;

import static io.convoy.kernels.Ints.roundUp;

import io.convoy.graph.Channels;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.tensor.Format;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * A convolution's groups as the matrix core's independent products. Groups too narrow to start on a
 * vector boundary, or to fill a tile, are merged into block-diagonal matrices.
 */
record Sets(Channels channels, int merged) {
  static Sets of(Channels channels, Tile.Matrix tile) {
    // Each row is multiplied by all of its set's columns. Of equal costs, the fewest sets win.
    int merged =
        IntStream.rangeClosed(1, channels.groups())
            .filter(count -> channels.groups() % count == 0)
            .filter(count ->
                count == channels.groups()
                    || (count * channels.inputsPerGroup() % 8 == 0
                        && count * channels.outputsPerGroup() % 8 == 0))
            .boxed()
            .min(
                Comparator.<Integer>comparingInt(
                        count -> roundUp(count * channels.outputsPerGroup(), tile.n()))
                    .thenComparing(Comparator.reverseOrder()))
            .orElseThrow();
    return new Sets(channels, merged);
  }

  int count() {
    return channels.groups() / merged;
  }

  /** The input channels that one set reads. */
  int inputs() {
    return merged * channels.inputsPerGroup();
  }

  /** The depth of a tap in the product. GPUs read whole vectors, padding included. */
  int depth(Target target) {
    return target.isCpu() ? inputs() : Format.pitchOf(inputs());
  }

  /** The output lanes that one set writes, padding included. */
  int columns() {
    return Format.pitchOf(merged * channels.outputsPerGroup());
  }
}
