package io.convoy.graph.node;

import io.convoy.graph.Requantizing;
import io.convoy.kernels.ActivationFunction;
import io.convoy.kernels.Elementwise;

/**
 * Recognises tensors that were cut off at zero, as by a ReLU. In a trained network about half of
 * their values are zero. The answer guides only the choice of a kernel.
 */
public final class Rectified {
  private static final int FARTHEST = 4;

  private Rectified() {}

  public static boolean holdsFor(Node node) {
    return within(FARTHEST, node);
  }

  private static boolean within(int steps, Node node) {
    if (steps == 0 || node.isConstant()) {
      return false;
    }
    if (node instanceof Node.Conv conv) {
      return rectifies(conv.filters());
    }
    if (node instanceof Node.Apply apply) {
      return apply.function() == Elementwise.CLIP
          ? isZero(node.inputs().get(1))
          : apply.function() == Elementwise.MULTIPLY
              && node.inputs().stream().anyMatch(factor -> within(steps - 1, factor));
    }
    // Pooling would leave few zeros.
    return (node instanceof Node.View
            || node instanceof Node.Reshape
            || node instanceof Node.Concat)
        && node.inputs().stream().allMatch(input -> within(steps - 1, input));
  }

  /** Quantisers fold a ReLU into the output's range. */
  private static boolean rectifies(Filters filters) {
    Requantizing requantizing = filters.requantizing();
    return (filters.activation().function() == ActivationFunction.CLIP
            && filters.activation().a() == 0)
        || (requantizing != null && requantizing.output().lowest() == 0);
  }

  private static boolean isZero(Node node) {
    return node.isConstant() && node.shape().size() == 1 && new Folder().value(node).get(0) == 0;
  }
}
