package io.convoy.ops;

import io.convoy.graph.Channels;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.tensor.Format;
import java.util.stream.IntStream;

/**
 * A convolution's groups as the matrix core's independent products. Groups too narrow to start on a
 * vector boundary, or to fill a tile, are merged into block-diagonal matrices.
 */
record Sets(Channels channels, int merged) {
  static Sets of(Channels channels, Tile.Matrix tile) {
    int merged =
        IntStream.range(1, channels.groups())
            .filter(count -> channels.groups() % count == 0)
            .filter(count ->
                count * channels.inputsPerGroup() % 8 == 0
                    && count * channels.outputsPerGroup() % 8 == 0)
            .filter(count -> 2 * count * channels.outputsPerGroup() > tile.n())
            .findFirst()
            .orElse(channels.groups());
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
