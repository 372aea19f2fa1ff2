package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.InflaterInputStream;

/** A PNG file. */
final class PngFile extends ImageFile {
  private static final int BITS_AT = 24;
  private static final int COLOUR_TYPE_AT = 25;
  private static final int GREY = 0;
  private static final int RGB = 2;
  private static final int PALETTE = 3;
  private static final int MOST_PROFILE_BYTES = 1 << 23;

  private final byte[] file;
  private final Map<String, ByteBuffer> chunks = new HashMap<>();

  PngFile(byte[] file) throws IOException {
    super(JdkCodecs.PNG_READER, new ByteStream(file));
    this.file = file;
    ByteBuffer data = ByteBuffer.wrap(file);
    for (int at = 8; at + 12 <= file.length && !chunks.containsKey("IEND"); ) {
      int length = data.getInt(at);
      if (length < 0 || length > file.length - at - 12) {
        break;
      }
      String type = new String(file, at + 4, 4, StandardCharsets.ISO_8859_1);
      // ImageIO checks no sums, and a changed bit in compressed data often still inflates.
      if (type.equals("IDAT") || type.equals("IHDR") || type.equals("PLTE")) {
        CRC32 sum = new CRC32();
        sum.update(file, at + 4, 4 + length);
        requireInput(
            (int) sum.getValue() == data.getInt(at + 8 + length),
            "Cannot read the image: it is damaged (the checksum of %s is wrong)",
            type);
      }
      chunks.putIfAbsent(type, data.slice(at + 8, length));
      at += 12 + length;
    }
  }

  @Override
  Depth depth() throws IOException {
    return file[COLOUR_TYPE_AT] == PALETTE
        ? super.depth()
        : new Depth(reader.getRawImageType(0).getNumBands(), file[BITS_AT]);
  }

  @Override
  int orientation() {
    ByteBuffer exif = chunks.get("eXIf");
    return exif == null ? Orientation.UPRIGHT : Orientation.inExif(exif);
  }

  @Override
  ByteBuffer profile() {
    ByteBuffer chunk = chunks.get("iCCP");
    if (chunk == null) {
      return super.profile();
    }
    InputStream in = new ByteArrayInputStream(file, chunk.arrayOffset(), chunk.limit());
    try (InputStream profile = new InflaterInputStream(in)) {
      while (in.read() > 0) {
        // The profile's name.
      }
      in.skipNBytes(1);
      return ByteBuffer.wrap(profile.readNBytes(MOST_PROFILE_BYTES));
    } catch (IOException e) {
      return super.profile(); // Viewers pass over a damaged profile too.
    }
  }

  @Override
  Pixels pixels() throws IOException {
    BufferedImage image = read();
    ByteBuffer key = chunks.get("tRNS");
    int bands = image.getRaster().getNumBands();
    boolean keyed = file[COLOUR_TYPE_AT] == GREY || file[COLOUR_TYPE_AT] == RGB;
    return Rasters.toPixels(
        image,
        keyed && key != null && key.limit() == 2 * bands
            ? IntStream.range(0, bands).map(band -> key.getChar(2 * band)).toArray()
            : null);
  }

  @Override
  BufferedImage read() throws IOException {
    return readAsStored();
  }
}
