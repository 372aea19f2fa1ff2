package io.convoy.graph;

import io.convoy.tensor.TensorType;
import java.io.Serializable;

/** An operator. Its constructor rejects bad settings; {@link #outputType} rejects bad inputs. */
public sealed interface Op extends Serializable
    permits Conv2d, DepthwiseConv2d, Quantize, Dequantize {
  /**
   * The type of the result. Unknown extents are not checked, and may make the result's unknown.
   *
   * @throws BadInputException if the operator cannot take such an input
   */
  TensorType outputType(TensorType input);
}
