package io.convoy.image;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.tensor.BadInputException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * The headers of a JPEG file that a device can decode: one baseline scan of grey, or of YCbCr at
 * 4:4:4, 4:2:2 or 4:2:0. They outlive the file's bytes, which may only have been lent.
 *
 * @param orientation with the stored size
 * @param lumaDown blocks of luma down an MCU
 * @param restartInterval in MCUs, or 0 for no restart markers
 * @param scanBytes to the end of the file
 * @param tablesAt where in the file the DC and AC tables of luma and of chroma are, and each
 *     component's divisors
 */
@SuppressWarnings("ArrayRecordComponent")
public record BaselineJpeg(
    Orientation orientation,
    int components,
    int lumaDown,
    int lumaAcross,
    int restartInterval,
    int scanStart,
    int scanBytes,
    int[] tablesAt) {

  /**
   * Empty for any other file, and for one of more than {@code maxPixels}.
   *
   * @throws BadInputException for a JPEG file that ends within its headers
   */
  public static Optional<BaselineJpeg> parse(ByteBuffer content, long maxPixels) {
    return BaselineReader.read(content, maxPixels);
  }

  /** The orientation as the bits of {@code colour.cl}. */
  public int turns() {
    return (orientation.swapsAxes() ? 1 : 0)
        | (orientation.rowStep() < 0 ? 2 : 0)
        | (orientation.columnStep() < 0 ? 4 : 0);
  }

  public int mcusDown() {
    return ceilDiv(orientation.height(), 8 * lumaDown);
  }

  public int mcusAcross() {
    return ceilDiv(orientation.width(), 8 * lumaAcross);
  }

  public int blocks() {
    return mcusDown() * mcusAcross() * (lumaDown * lumaAcross + components - 1);
  }

  /** MCUs from one restart marker to the next; all of them if there are no markers. */
  public int intervalMcus() {
    return restartInterval > 0 ? restartInterval : mcusDown() * mcusAcross();
  }

  public int restarts() {
    return ceilDiv(mcusDown() * mcusAcross(), intervalMcus()) - 1;
  }
}
