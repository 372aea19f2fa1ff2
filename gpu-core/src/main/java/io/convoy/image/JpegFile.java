package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.image.progressive.ProgressiveJpeg;
import java.awt.Dimension;
import java.awt.image.Raster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import javax.imageio.ImageReadParam;

/** A JPEG file, decoded by the JDK's libjpeg at its defaults. */
final class JpegFile extends ImageFile {
  private final byte[] file;
  private final JpegSegments segments;

  JpegFile(byte[] file) throws IOException {
    this(file, new JpegSegments(ByteBuffer.wrap(file)));
  }

  private JpegFile(byte[] file, JpegSegments segments) throws IOException {
    super(JdkCodecs.JPEG_READER, segments.withoutMetadata());
    this.file = file;
    this.segments = segments;
  }

  @Override
  Dimension size() {
    return new Dimension(segments.width(), segments.height());
  }

  @Override
  Depth depth() {
    return new Depth(segments.components(), segments.bits());
  }

  @Override
  int orientation() {
    return segments.orientation();
  }

  @Override
  ByteBuffer profile() {
    return segments.profile();
  }

  @Override
  Pixels pixels() throws IOException {
    byte[] samples = samples();
    return new Pixels(
        segments.height(),
        segments.width(),
        segments.components() == 1 ? PixelOrder.GREY : PixelOrder.RGB,
        segments.components() == 4 ? Rasters.inksToRgb(samples) : samples);
  }

  @Override
  Raster bands() throws IOException {
    return Rasters.wrap(samples(), segments.height(), segments.width());
  }

  @Override
  void requireIntact() {
    // libjpeg has a warning of its own if pixels are missing too, and not just the end marker.
    if (!(segments.isOneHuffmanScan()
        && warnings.stream().allMatch(warning -> warning.contains("EOI")))) {
      super.requireIntact();
    }
  }

  /** Grey, RGB or CMYK. */
  private byte[] samples() throws IOException {
    int components = segments.components();
    requireInput(
        components == 1 || components == 3 || components == 4,
        "Cannot read the image: JPEG files of %s components are not supported",
        components);
    Optional<byte[]> sequential =
        segments.isOneHuffmanScan() ? Optional.empty() : ProgressiveJpeg.asSequential(file);
    if (sequential.isPresent()) {
      try (JpegFile recoded = new JpegFile(sequential.get())) {
        return recoded.samples();
      }
    }
    ImageReadParam param = reader.getDefaultReadParam();
    if (components == 3 && segments.isYcc()) {
      byte[] rgb = new byte[Math.multiplyExact(3 * segments.width(), segments.height())];
      param.setDestination(Rasters.imageOf(rgb, segments.height(), segments.width()));
      reader.read(0, param);
      return rgb;
    }
    byte[] stored = Rasters.bytesOf(reader.readRaster(0, param));
    if (components == 4) {
      toInks(stored, segments.isYcc());
    }
    return stored;
  }

  /** Adobe's programs store inks inverted, and so all others do. The constants are libjpeg's. */
  private static void toInks(byte[] samples, boolean ycc) {
    for (int at = 0; at < samples.length; at += 4) {
      int luma = samples[at] & 0xFF;
      int blue = (samples[at + 1] & 0xFF) - 128;
      int red = (samples[at + 2] & 0xFF) - 128;
      samples[at] = ycc ? add(luma, 91881 * red) : (byte) ~samples[at];
      samples[at + 1] = ycc ? add(luma, -22554 * blue - 46802 * red) : (byte) ~samples[at + 1];
      samples[at + 2] = ycc ? add(luma, 116130 * blue) : (byte) ~samples[at + 2];
      samples[at + 3] = (byte) ~samples[at + 3];
    }
  }

  private static byte add(int luma, int fixedPoint) {
    return (byte) Math.max(0, Math.min(255, luma + ((fixedPoint + (1 << 15)) >> 16)));
  }
}
