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

/** Reads EXIF orientation. Metadata that is absent or damaged means upright, as in viewers. */
final class Orientation {
  private static final int UPRIGHT = 1;

  private Orientation() {}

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
