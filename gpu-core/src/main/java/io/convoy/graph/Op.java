package io.convoy.graph;

import io.convoy.tensor.Layout;
import io.convoy.tensor.TensorType;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/** An operator. Its constructor rejects bad settings; {@link #outputTypes} rejects bad inputs. */
public interface Op extends Serializable {
  /**
   * The types of the results. Unknown extents are not checked, and may make the results' unknown.
   *
   * @throws BadInputException if the operator cannot take such inputs
   */
  List<TensorType> outputTypes(List<TensorType> inputs);

  /** Expresses the operator in primitives, for inputs whose shapes are known. */
  List<Value> lower(List<Value> inputs);

  /** The order of axes in which it takes an image, if it has a preference. */
  default Optional<Layout> imageLayout() {
    return Optional.empty();
  }
}
