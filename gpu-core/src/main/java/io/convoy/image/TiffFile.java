package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageReaderSpi;
import java.awt.image.BandedSampleModel;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import javax.imageio.spi.ImageReaderSpi;

/** A TIFF or BigTIFF file. The JDK's reader lacks BigTIFF, and predictors for deep samples. */
final class TiffFile extends ImageFile {
  private static final ImageReaderSpi PROVIDER = new TIFFImageReaderSpi();
  private static final int UNSIGNED = 1;
  private static final int SIGNED = 2;
  private static final int FLOAT = 3;
  private static final int BLACK_IS_ZERO = 1;
  private static final int RGB = 2;
  private static final int PALETTE = 3;
  private static final int SEPARATE_PLANES = 2;

  private final byte[] file;
  private final TiffTags tags;
  private final int samples;
  private final int bits;
  private final int sampleFormat;
  private final int photometric;

  TiffFile(byte[] file) throws IOException {
    super(PROVIDER, new ByteStream(file));
    this.file = file;
    tags = new TiffTags(ByteBuffer.wrap(file));
    samples = tags.number(TiffTags.SAMPLES_PER_PIXEL, 1);
    bits = tags.number(TiffTags.BITS_PER_SAMPLE, 1);
    sampleFormat = tags.number(TiffTags.SAMPLE_FORMAT, UNSIGNED);
    photometric = tags.number(TiffTags.PHOTOMETRIC, BLACK_IS_ZERO);
  }

  @Override
  Depth depth() throws IOException {
    return photometric == PALETTE ? super.depth() : new Depth(samples, bits);
  }

  @Override
  float opaque() throws IOException {
    return sampleFormat == FLOAT ? 1 : super.opaque();
  }

  @Override
  int orientation() {
    return Orientation.inExif(ByteBuffer.wrap(file));
  }

  @Override
  ByteBuffer profile() {
    return tags.bytes(TiffTags.ICC_PROFILE).orElseGet(super::profile);
  }

  @Override
  Pixels pixels() throws IOException {
    requireInput(
        sampleFormat == UNSIGNED && bits <= 16,
        "Cannot read the image as RGB: its samples are signed, floats or wider than 16 bits. %s",
        Rasters.READ_UNCHANGED);
    Rasters.requireColours(reader.getRawImageType(0).getNumBands() >= samples, samples);
    return super.pixels();
  }

  @Override
  Raster bands() throws IOException {
    if (samples > 1
        && tags.number(TiffTags.PLANAR_CONFIGURATION, 1) == SEPARATE_PLANES
        && photometric <= RGB) {
      return planes();
    }
    // As an image, floats would be clamped to between 0 and 1.
    Raster stored = sampleFormat == FLOAT ? reader.readRaster(0, null) : super.bands();
    requireInput(
        stored.getNumBands() >= samples,
        "Cannot read the image: this arrangement of %s bands is not supported",
        samples);
    boolean signedBytes = sampleFormat == SIGNED && bits == 8;
    return signedBytes || (sampleFormat == UNSIGNED && bits == 32) ? withOtherSign(stored) : stored;
  }

  @Override
  BufferedImage read() throws IOException {
    return readAsStored();
  }

  /** The reader drops the planes that are not colours, so each is read as a grey image. */
  private Raster planes() throws IOException {
    byte[] grey = file.clone();
    TiffTags changed = new TiffTags(ByteBuffer.wrap(grey));
    changed.set(TiffTags.SAMPLES_PER_PIXEL, 1);
    changed.set(TiffTags.PHOTOMETRIC, BLACK_IS_ZERO);
    changed.set(TiffTags.EXTRA_SAMPLES, 0);
    WritableRaster all = floats(samples);
    float[] row = new float[all.getWidth()];
    for (int band = 0; band < samples; band++) {
      for (int tag :
          List.of(
              TiffTags.STRIP_OFFSETS,
              TiffTags.STRIP_BYTES,
              TiffTags.TILE_OFFSETS,
              TiffTags.TILE_BYTES)) {
        ByteBuffer list = changed.bytes(tag).orElse(ByteBuffer.allocate(0));
        int share = list.limit() / samples;
        list.put(0, list, band * share, share);
      }
      try (TiffFile image = new TiffFile(grey)) {
        Raster plane = image.bands();
        image.requireIntact();
        for (int y = 0; y < all.getHeight(); y++) {
          all.setSamples(0, y, row.length, 1, band, plane.getPixels(0, y, row.length, 1, row));
        }
      }
    }
    return all;
  }

  /** Java has no signed byte samples and no unsigned 32-bit ones. */
  private Raster withOtherSign(Raster stored) throws IOException {
    int width = stored.getWidth();
    WritableRaster values = floats(stored.getNumBands());
    int[] row = new int[width * stored.getNumBands()];
    float[] corrected = new float[row.length];
    for (int y = 0; y < stored.getHeight(); y++) {
      stored.getPixels(0, y, width, 1, row);
      for (int i = 0; i < row.length; i++) {
        corrected[i] = (float) (bits == 8 ? (byte) row[i] : Integer.toUnsignedLong(row[i]));
      }
      values.setPixels(0, y, width, 1, corrected);
    }
    return values;
  }

  private WritableRaster floats(int bands) throws IOException {
    return Raster.createWritableRaster(
        new BandedSampleModel(DataBuffer.TYPE_FLOAT, size().width, size().height, bands), null);
  }
}
