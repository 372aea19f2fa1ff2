package io.convoy.ops;

import io.convoy.kernels.Storage;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Format;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Quantization;
import io.convoy.tensor.TensorType;

/**
 * How one row lies in a plain array on the host. Strides count elements.
 *
 * @param zeroPoint subtracted on the way to the device, and added on the way back
 */
public record Plain(ElementType type, int pixelStride, int channelStride, int zeroPoint) {
  /** A row-major tensor, whose channels are where {@code layout} says. */
  public static Plain of(TensorType type, Layout layout) {
    Format format = Format.of(type.shape(), layout, Storage.FP32);
    Quantization quantization = type.quantization();
    int zeroPoint = quantization == null ? 0 : quantization.zeroPoint();
    return layout == Layout.CHW
        ? new Plain(type.elementType(), 1, format.pixels(), zeroPoint)
        : new Plain(type.elementType(), format.channels(), 1, zeroPoint);
  }
}
