package io.convoy.tensor;

/** Where a row's shape has its channels. */
public enum Layout {
  /** First, as in PyTorch and ONNX. */
  CHW,
  /** Last, as in images and TensorFlow. */
  HWC;

  public Shape shape(int channels, int height, int width) {
    return this == CHW ? Shape.of(channels, height, width) : Shape.of(height, width, channels);
  }

  public int channels(Shape shape) {
    return shape.rank() == 0 ? 1 : shape.extent(this == CHW ? 0 : shape.rank() - 1);
  }

  /** Of a shape of rank 3. */
  public int height(Shape shape) {
    return shape.extent(this == CHW ? 1 : 0);
  }

  /** Of a shape of rank 3. */
  public int width(Shape shape) {
    return shape.extent(this == CHW ? 2 : 1);
  }
}
