package io.convoy.graph;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.node.Node;
import io.convoy.tensor.TensorType;
import java.util.List;

/** An operator with one input and one result. */
public sealed interface Layer extends Op permits Conv2d, DepthwiseConv2d, Quantize, Dequantize {
  TensorType outputType(TensorType input);

  Node lower(Value input);

  @Override
  default List<TensorType> outputTypes(List<TensorType> inputs) {
    requireInput(inputs.size() == 1, "Invalid input: it holds %s tensors, not one", inputs.size());
    return List.of(outputType(inputs.get(0)));
  }

  @Override
  default List<Value> lower(List<Value> inputs) {
    TensorType type = outputTypes(inputs.stream().map(Value::type).toList()).get(0);
    return List.of(new Value(lower(inputs.get(0)), type.quantization()));
  }
}
