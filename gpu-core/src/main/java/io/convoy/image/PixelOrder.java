package io.convoy.image;

/** How the bytes of one pixel give red, green and blue. Alpha, if there is any, comes last. */
public enum PixelOrder {
  GREY(1, 0, 0),
  RGB(3, 0, 1),
  BGR(3, 2, -1),
  BGRA(4, 2, -1);

  private final int bytes;
  private final int red;
  private final int step;

  PixelOrder(int bytes, int red, int step) {
    this.bytes = bytes;
    this.red = red;
    this.step = step;
  }

  /** The order of Spark's images with 1, 3 or 4 channels. */
  public static PixelOrder blueFirst(int channels) {
    return channels == 1 ? GREY : channels == 3 ? BGR : BGRA;
  }

  public int bytes() {
    return bytes;
  }

  /** The position in a pixel of red (0), green (1) or blue (2). */
  public int offsetOf(int channel) {
    return red + channel * step;
  }
}
