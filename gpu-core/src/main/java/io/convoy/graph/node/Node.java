package io.convoy.graph.node;

import io.convoy.kernels.Elementwise;
import io.convoy.kernels.Storage;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Strides;
import io.convoy.tensor.Tensor;
import java.util.List;
import java.util.function.UnaryOperator;

/** A tensor, and how it is computed. {@link Nodes} makes them, and checks their shapes. */
public abstract sealed class Node {
  private final Shape shape;
  private final List<Node> inputs;
  private final boolean constant;

  private Node(Shape shape, List<Node> inputs) {
    this.shape = shape;
    this.inputs = List.copyOf(inputs);
    // The host does not convolve, so a convolution of constants runs on the device.
    constant =
        !(this instanceof Input || this instanceof Conv)
            && inputs.stream().allMatch(Node::isConstant);
  }

  public Shape shape() {
    return shape;
  }

  public int rank() {
    return shape.rank();
  }

  public List<Node> inputs() {
    return inputs;
  }

  public Node input() {
    return inputs.get(0);
  }

  /** Whether {@link Folder} can compute it with no row. */
  public boolean isConstant() {
    return constant;
  }

  /** The same operation on other inputs of the same shapes. */
  public abstract Node over(List<Node> others);

  /** One of a row's values. */
  public static final class Input extends Node {
    public Input(Shape shape) {
      super(shape, List.of());
    }

    @Override
    public Node over(List<Node> others) {
      return this;
    }
  }

  /** Known values. */
  public static final class Constant extends Node {
    private final Tensor value;

    public Constant(Tensor value) {
      super(value.shape(), List.of());
      this.value = value;
    }

    public Tensor value() {
      return value;
    }

    @Override
    public Node over(List<Node> others) {
      return this;
    }
  }

  /** A convolution of {@code [n, c, h, w]}, or a dense layer over the last axis of any shape. */
  public static final class Conv extends Node {
    private final Filters filters;
    private final int channelAxis;

    Conv(Shape shape, Node input, Filters filters, int channelAxis) {
      super(shape, List.of(input));
      this.filters = filters;
      this.channelAxis = channelAxis;
    }

    public Filters filters() {
      return filters;
    }

    public int channelAxis() {
      return channelAxis;
    }

    public boolean isDense() {
      return channelAxis == rank() - 1;
    }

    public Conv with(Filters other) {
      return new Conv(shape(), input(), other, channelAxis);
    }

    @Override
    public Node over(List<Node> others) {
      return new Conv(shape(), others.get(0), filters, channelAxis);
    }
  }

  /** An element-wise function of inputs that broadcast. */
  public static final class Apply extends Node {
    private final Elementwise function;

    Apply(Shape shape, Elementwise function, List<Node> inputs) {
      super(shape, inputs);
      this.function = function;
    }

    public Elementwise function() {
      return function;
    }

    @Override
    public Node over(List<Node> others) {
      return new Apply(shape(), function, others);
    }
  }

  /** Combines the values along one axis by ADD or MAX, leaving an extent of 1. */
  public static final class Reduce extends Node {
    private final Elementwise combine;
    private final int axis;

    Reduce(Node input, Elementwise combine, int axis) {
      super(input.shape().with(axis, 1), List.of(input));
      this.combine = combine;
      this.axis = axis;
    }

    public Elementwise combine() {
      return combine;
    }

    public int axis() {
      return axis;
    }

    @Override
    public Node over(List<Node> others) {
      return new Reduce(others.get(0), combine, axis);
    }
  }

  /** The products of two stacks of matrices of one rank, which broadcast. Never a constant. */
  public static final class Product extends Node {
    Product(Shape shape, List<Node> inputs) {
      super(shape, inputs);
    }

    @Override
    public Node over(List<Node> others) {
      return new Product(shape(), others);
    }
  }

  /** The same elements in the same order. */
  public static final class Reshape extends Node {
    Reshape(Node input, Shape shape) {
      super(shape, List.of(input));
    }

    @Override
    public Node over(List<Node> others) {
      return new Reshape(others.get(0), shape());
    }
  }

  /** A transposition, slice or broadcast: something that only changes strides. */
  public static sealed class View extends Node {
    private final UnaryOperator<Strides> change;

    View(Node input, UnaryOperator<Strides> change) {
      super(
          change.apply(Strides.of(input.shape(), Strides.NO_AXIS, Storage.FP32)).shape(),
          List.of(input));
      this.change = change;
    }

    public Strides of(Strides input) {
      return change.apply(input);
    }

    @Override
    public Node over(List<Node> others) {
      return new View(others.get(0), change);
    }
  }

  /** The view that puts its input's axes in another order. */
  public static final class Transpose extends View {
    private final List<Integer> order;

    Transpose(Node input, List<Integer> order) {
      super(input, strides -> strides.transposed(order));
      this.order = order;
    }

    public List<Integer> order() {
      return order;
    }

    @Override
    public Node over(List<Node> others) {
      return new Transpose(others.get(0), order);
    }
  }

  /** Inputs side by side along an axis. */
  public static final class Concat extends Node {
    private final int axis;

    Concat(Shape shape, List<Node> inputs, int axis) {
      super(shape, inputs);
      this.axis = axis;
    }

    public int axis() {
      return axis;
    }

    @Override
    public Node over(List<Node> others) {
      return new Concat(shape(), others, axis);
    }
  }

  /**
   * Weighted sums (ADD) or maxima (MAX) along one or two axes; {@code fill} where there is no tap.
   */
  public static final class Resample extends Node {
    private final List<Sampling> samplings;
    private final Elementwise combine;
    private final float fill;

    Resample(Shape shape, Node input, List<Sampling> samplings, Elementwise combine, float fill) {
      super(shape, List.of(input));
      this.samplings = samplings;
      this.combine = combine;
      this.fill = fill;
    }

    public List<Sampling> samplings() {
      return samplings;
    }

    public Elementwise combine() {
      return combine;
    }

    public float fill() {
      return fill;
    }

    @Override
    public Node over(List<Node> others) {
      return new Resample(shape(), others.get(0), samplings, combine, fill);
    }
  }
}
