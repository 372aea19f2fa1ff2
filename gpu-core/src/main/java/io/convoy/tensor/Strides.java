package io.convoy.tensor;

import static io.convoy.kernels.Ints.roundUp;
import static io.convoy.tensor.Checks.require;

import io.convoy.kernels.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How a tensor's elements lie in memory, counted in elements. Transposing, slicing, broadcasting
 * and most reshaping only change this description.
 *
 * @param rowStride from one row of the batch to the next; 0 for a constant that all rows share
 * @param channelAxis an axis of stride 1 that zeros follow up to its {@link Format#pitch}, or -1
 */
public record Strides(
    Shape shape,
    List<Integer> strides,
    int offset,
    int rowStride,
    int channelAxis,
    Storage storage) {
  public static final int NO_AXIS = -1;

  /** Row-major; with a channel axis, that one is moved innermost and padded. */
  public static Strides of(Shape shape, int channelAxis, Storage storage) {
    int[] strides = new int[shape.rank()];
    long size = channelAxis == NO_AXIS ? 1 : Format.pitchOf(shape.extent(channelAxis));
    for (int axis = shape.rank() - 1; axis >= 0; axis--) {
      strides[axis] = axis == channelAxis ? 1 : (int) size;
      size *= axis == channelAxis ? 1 : shape.extent(axis);
      require(
          size < Integer.MAX_VALUE - 8,
          "Cannot hold a tensor of shape %s: one row may have up to 2^31 elements",
          shape);
    }
    return new Strides(
        shape,
        boxed(strides),
        0,
        channelAxis == NO_AXIS ? roundUp((int) size, 8) : (int) size,
        channelAxis,
        storage);
  }

  public Strides withRowStride(int stride) {
    return new Strides(shape, strides, offset, stride, channelAxis, storage);
  }

  public int stride(int axis) {
    return strides.get(axis);
  }

  public Strides transposed(List<Integer> order) {
    return new Strides(
        new Shape(order.stream().map(shape::extent).toList()),
        order.stream().map(this::stride).toList(),
        offset,
        rowStride,
        order.indexOf(channelAxis),
        storage);
  }

  public Strides sliced(int axis, int start, int step, int count) {
    List<Integer> stepped = new ArrayList<>(strides);
    stepped.set(axis, count == 1 ? stride(axis) : stride(axis) * step);
    // A part of the channels is followed by others, not zeros, unless it needs no padding.
    boolean keepsChannels = axis != channelAxis || (step == 1 && start % 8 == 0 && count % 8 == 0);
    return new Strides(
        shape.with(axis, count),
        stepped,
        offset + start * stride(axis),
        rowStride,
        keepsChannels ? channelAxis : NO_AXIS,
        storage);
  }

  public Strides broadcast(Shape to) {
    int added = to.rank() - shape.rank();
    List<Integer> spread =
        IntStream.range(0, to.rank())
            .mapToObj(axis ->
                axis >= added && shape.extent(axis - added) == to.extent(axis)
                    ? stride(axis - added)
                    : 0)
            .toList();
    boolean keepsChannels =
        channelAxis != NO_AXIS && shape.extent(channelAxis) == to.extent(channelAxis + added);
    return new Strides(
        to, spread, offset, rowStride, keepsChannels ? channelAxis + added : NO_AXIS, storage);
  }

  /** Empty if the elements would have to move. */
  public Optional<Strides> reshaped(Shape to) {
    int[] result = new int[to.rank()];
    int from = shape.rank();
    long left = 1; // Of the run of evenly spaced elements that is being divided up.
    long stride = 1;
    for (int axis = to.rank() - 1; axis >= 0; axis--) {
      while (left % to.extent(axis) != 0) {
        from--;
        if (left == 1) {
          stride = stride(from);
        } else if (shape.extent(from) > 1 && stride(from) != stride * left) {
          return Optional.empty();
        }
        left *= shape.extent(from);
      }
      result[axis] = (int) stride;
      stride *= to.extent(axis);
      left /= to.extent(axis);
    }
    int channels =
        IntStream.range(0, channelAxis == NO_AXIS ? 0 : to.rank())
            .filter(axis ->
                to.extent(axis) == shape.extent(channelAxis)
                    && to.sizeBefore(axis) == shape.sizeBefore(channelAxis))
            .max()
            .orElse(NO_AXIS);
    if (channels != NO_AXIS) {
      result[channels] = 1;
    }
    return Optional.of(new Strides(to, boxed(result), offset, rowStride, channels, storage));
  }

  /** This tensor as a convolution reads it, with {@code axis} for channels, if it lies that way. */
  public Optional<Format> asPixels(int axis) {
    int channels = shape.extent(axis);
    int pixels = (int) (shape.size() / channels);
    int pixelStride = rowStride / pixels;
    boolean padded =
        channels == Format.pitchOf(channels)
            || (channelAxis != NO_AXIS
                && shape.extent(channelAxis) == channels
                && (channelAxis == axis || channels == 1));
    int alignment = channels <= 4 ? 4 : 8;
    boolean fits =
        padded
            && (channels == 1 || stride(axis) == 1)
            && pixelStride >= channels
            && rowStride % pixels == 0
            && (pixelStride | offset) % alignment == 0;
    long expected = pixelStride;
    for (int other = shape.rank() - 1; other >= 0; other--) {
      if (other != axis) {
        fits &= shape.extent(other) == 1 || stride(other) == expected;
        expected *= shape.extent(other);
      }
    }
    return fits
        ? Optional.of(new Format(pixels, channels, storage, pixelStride))
        : Optional.empty();
  }

  private static List<Integer> boxed(int[] values) {
    return Arrays.stream(values).boxed().toList();
  }
}
