package io.convoy.graph;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.node.Node;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.util.Optional;

/**
 * A convolution with one group for each input channel, however many a row turns out to have.
 *
 * @param template the convolution for a depth multiplier of 1
 */
public record DepthwiseConv2d(Conv2d template) implements Layer {
  public Conv2d over(TensorType input) {
    int channels = template.layout().channels(input.shape());
    if (input.shape().rank() != 3 || channels == Shape.UNKNOWN) {
      return template;
    }
    requireInput(
        template.groups() % channels == 0,
        "Invalid input shape %s: its %s channels must divide the %s filters of the depthwise weights",
        input.shape(),
        channels,
        template.groups());
    return new Conv2d(
        template.weights(),
        template.bias(),
        template.window(),
        channels,
        template.activation(),
        template.layout(),
        template.algorithm(),
        template.precision(),
        template.requantization());
  }

  @Override
  public TensorType outputType(TensorType input) {
    return over(input).outputType(input);
  }

  @Override
  public Node lower(Value input) {
    return over(input.type()).lower(input);
  }

  @Override
  public Optional<Layout> imageLayout() {
    return template.imageLayout();
  }

  @Override
  public String toString() {
    return "depthwise_" + template;
  }
}
