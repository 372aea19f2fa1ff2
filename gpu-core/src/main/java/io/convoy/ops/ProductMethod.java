package io.convoy.ops;

import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Queue;

/** An algorithm that is one matrix product, whose weights are packed as they are. */
interface ProductMethod extends Method {
  MatrixProduct product();

  @Override
  default int outputLanes() {
    return product().outputLanes();
  }

  @Override
  default void buildAhead() {
    product().buildAhead();
  }

  @Override
  default Object weightsLayout() {
    return product().packing();
  }

  @Override
  default DeviceBuffer pack(Queue queue, DeviceBuffer matrix) {
    return product().packing().pack(queue, matrix);
  }
}
