package io.convoy.tensor;

import static io.convoy.kernels.Ints.roundUp;

import io.convoy.kernels.Storage;

/**
 * How one row of a tensor lies in device memory: pixel by pixel, with the channels innermost and
 * padded with zeros to {@link #pitch}.
 *
 * @param stride elements from one pixel to the next: the pitch, or more inside a wider tensor; or
 *     {@link #PLANAR}
 */
public record Format(int pixels, int channels, Storage storage, int stride) {
  /** The stride of a tensor that lies channel by channel instead, padded only at its end. */
  public static final int PLANAR = 1;

  public Format(int pixels, int channels, Storage storage) {
    this(pixels, channels, storage, pitchOf(channels));
  }

  public static Format of(Shape shape, Layout layout, Storage storage) {
    int channels = layout.channels(shape);
    return new Format(Math.toIntExact(shape.size() / channels), channels, storage);
  }

  /** Channels rounded up to whole vectors: 4 for an image, otherwise a multiple of 8. */
  public static int pitchOf(int channels) {
    return channels <= 4 ? 4 : roundUp(channels, 8);
  }

  public int pitch() {
    return pitchOf(channels);
  }

  public boolean isPlanar() {
    return stride == PLANAR;
  }

  /** From one row to the next. */
  public long elements() {
    return isPlanar() ? roundUp((long) pixels * channels, 8) : (long) pixels * stride;
  }

  public long bytes() {
    return elements() * storage.bytes();
  }
}
