package io.convoy.image.progressive;

import java.util.Arrays;

/** One component's coefficients, block by block, in zigzag order. */
final class Component {
  final int id;
  // Its blocks in one interleaved unit.
  final int across;
  final int down;
  // The blocks that hold pixels, and the length of a row that is padded to whole units.
  final int columns;
  final int rows;
  final int stride;
  final short[] coefficients;
  // For each block, which AC coefficients are not zero. Refinement and recoding visit only those.
  final long[] nonzero;
  // For each coefficient, how many of its low bits are yet to come; -1 before its first scan.
  final int[] missingBits = new int[64];

  Component(int id, int across, int down, int columns, int rows, int stride, int blocks) {
    this.id = id;
    this.across = across;
    this.down = down;
    this.columns = columns;
    this.rows = rows;
    this.stride = stride;
    coefficients = new short[64 * blocks];
    nonzero = new long[blocks];
    Arrays.fill(missingBits, -1);
  }
}
