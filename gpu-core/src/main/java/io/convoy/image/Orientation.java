package io.convoy.image;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * An image's EXIF orientation, with its stored size. Metadata that is absent or damaged means
 * upright, as in viewers.
 */
public record Orientation(int code, int height, int width) {
  static final int UPRIGHT = 1;

  private static final ByteBuffer EXIF_PREFIX = StandardCharsets.US_ASCII.encode("Exif\0");
  private static final int TILE = 64;
  private static final VarHandle PAIRS =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.nativeOrder());

  public int uprightHeight() {
    return swapsAxes() ? width : height;
  }

  public int uprightWidth() {
    return swapsAxes() ? height : width;
  }

  /** The upright index of the first stored pixel. */
  int origin() {
    return (rowStep() < 0 ? -rowStep() * (height - 1) : 0)
        + (columnStep() < 0 ? -columnStep() * (width - 1) : 0);
  }

  /** How far the upright index moves for each stored column. */
  int columnStep() {
    boolean reversed = code == 2 || code == 3 || code == 7 || code == 8;
    return (reversed ? -1 : 1) * (swapsAxes() ? height : 1);
  }

  /** How far the upright index moves for each stored row. */
  int rowStep() {
    boolean reversed = code == 3 || code == 4 || code == 6 || code == 7;
    return (reversed ? -1 : 1) * (swapsAxes() ? 1 : width);
  }

  /** Turns pixels of {@code size} bytes upright. */
  byte[] apply(byte[] data, int size) {
    if (code <= UPRIGHT || code > 8) {
      return data;
    }
    byte[] turned = new byte[data.length];
    int origin = origin();
    int rowStep = rowStep();
    int columnStep = columnStep();
    // In strips, so that a quarter turn writes to few enough rows for them to stay in cache.
    int strip = swapsAxes() ? TILE : width;
    for (int left = 0; left < width; left += strip) {
      int count = Math.min(strip, width - left);
      for (int y = 0; y < height; y++) {
        int to = origin + y * rowStep + left * columnStep;
        scatter(data, (y * width + left) * size, count, size, turned, to * size, columnStep * size);
      }
    }
    return turned;
  }

  private static void scatter(
      byte[] data, int from, int count, int size, byte[] turned, int to, int step) {
    for (int i = 0; i < count; i++, from += size, to += step) {
      if (size == 1) {
        turned[to] = data[from];
      } else {
        // For three bytes the pairs overlap.
        PAIRS.set(turned, to, (short) PAIRS.get(data, from));
        PAIRS.set(turned, to + size - 2, (short) PAIRS.get(data, from + size - 2));
      }
    }
  }

  boolean swapsAxes() {
    return code >= 5 && code <= 8;
  }

  /** The code, from 1 to 8, in the body of a JPEG's APP1 segment; 0 if that is not EXIF. */
  public static int inApp1(byte[] file, int body, int length) {
    ByteBuffer segment = ByteBuffer.wrap(file, body, length).slice();
    return hasPrefix(segment) ? inExif(segment) : 0;
  }

  /** From a TIFF structure, which may have JPEG's prefix before it. */
  static int inExif(ByteBuffer exif) {
    ByteBuffer tiff = hasPrefix(exif) ? exif.slice(6, exif.limit() - 6) : exif;
    int code = new TiffTags(tiff).number(TiffTags.ORIENTATION, UPRIGHT);
    return code >= 1 && code <= 8 ? code : UPRIGHT;
  }

  private static boolean hasPrefix(ByteBuffer exif) {
    return exif.limit() >= 6 && exif.slice(0, EXIF_PREFIX.limit()).equals(EXIF_PREFIX);
  }
}
