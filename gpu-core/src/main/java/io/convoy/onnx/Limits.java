package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;

import io.convoy.tensor.Tensor;

/**
 * How large a model may be. A small file can ask for any amount of memory and time, so an instance
 * counts what one lowering is about to use, and stops it first.
 */
final class Limits {
  static final int WEIGHTS = Tensor.MOST_ELEMENTS;
  static final int RANK = 16;

  /** Names, attributes, nodes and all else in a file, apart from the values of its weights. */
  static final int PARTS = 2_000_000;

  private static final int OPERATORS = 100_000;
  private static final int ENTRIES = 3_000_000;
  private static final int FOLDED = 50_000_000;

  private int operators;
  private double entries;
  private double folded;

  /** Ends the lowering, where a node's own fault would let it go on to the next node. */
  static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Exceeded(long limit, String what) {
      super("it needs over " + limit + " " + what + ", which is Convoy's limit");
    }
  }

  static void requireRank(int rank) {
    require(rank <= RANK, "a tensor may have up to %s axes, not %s", RANK, rank);
  }

  void addOperator() {
    if (++operators > OPERATORS) {
      throw new Exceeded(OPERATORS, "nodes once its loops are unrolled");
    }
  }

  void addEntries(double count) {
    entries += Math.max(0, count);
    if (entries > ENTRIES) {
      throw new Exceeded(ENTRIES, "entries in its index tables and lists");
    }
  }

  void addFolding(double steps) {
    folded += steps;
    if (folded > FOLDED) {
      throw new Exceeded(FOLDED, "steps of arithmetic to find its shapes");
    }
  }
}
