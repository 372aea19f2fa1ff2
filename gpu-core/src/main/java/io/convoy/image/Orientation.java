package io.convoy.image;

import com.drew.imaging.ImageMetadataReader;
import com.drew.imaging.ImageProcessingException;
import com.drew.lang.ByteArrayReader;
import com.drew.metadata.Metadata;
import com.drew.metadata.exif.ExifIFD0Directory;
import com.drew.metadata.exif.ExifReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;

/**
 * An image's EXIF orientation, with its stored size. Metadata that is absent or damaged means
 * upright, as in viewers.
 */
record Orientation(int code, int height, int width) {
  private static final int UPRIGHT = 1;

  int uprightHeight() {
    return swapsAxes() ? width : height;
  }

  int uprightWidth() {
    return swapsAxes() ? height : width;
  }

  /** Turns pixels of {@code size} bytes upright. */
  byte[] apply(byte[] data, int size) {
    if (code <= UPRIGHT || code > 8) {
      return data;
    }
    boolean reversesColumns = Set.of(2, 3, 7, 8).contains(code);
    boolean reversesRows = Set.of(3, 4, 6, 7).contains(code);
    int columnStep = reversesColumns ? -size : size;
    int rowStep = (reversesRows ? -width : width) * size;
    int origin =
        ((reversesRows ? height - 1 : 0) * width + (reversesColumns ? width - 1 : 0)) * size;
    byte[] turned = new byte[data.length];
    int to = 0;
    for (int y = 0; y < uprightHeight(); y++) {
      int from = origin + y * (swapsAxes() ? columnStep : rowStep);
      for (int x = 0; x < uprightWidth(); x++, from += swapsAxes() ? rowStep : columnStep) {
        for (int i = 0; i < size; i++) {
          turned[to++] = data[from + i];
        }
      }
    }
    return turned;
  }

  private boolean swapsAxes() {
    return code >= 5 && code <= 8;
  }

  static int inExif(byte[] exif) {
    Metadata metadata = new Metadata();
    new ExifReader().extract(new ByteArrayReader(exif), metadata);
    return of(metadata);
  }

  static int inFile(byte[] file) {
    try {
      return of(ImageMetadataReader.readMetadata(new ByteArrayInputStream(file), file.length));
    } catch (ImageProcessingException | IOException e) {
      return UPRIGHT;
    }
  }

  private static int of(Metadata metadata) {
    ExifIFD0Directory directory = metadata.getFirstDirectoryOfType(ExifIFD0Directory.class);
    return Objects.requireNonNullElse(
        directory == null ? null : directory.getInteger(ExifIFD0Directory.TAG_ORIENTATION),
        UPRIGHT);
  }
}
