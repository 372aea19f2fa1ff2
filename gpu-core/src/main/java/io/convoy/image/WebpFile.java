package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import com.twelvemonkeys.imageio.plugins.webp.WebPImageReaderSpi;
import java.awt.Dimension;
import java.awt.Point;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import javax.imageio.spi.ImageReaderSpi;

/** A WebP file, or the first frame of an animated one in its place on the canvas. */
final class WebpFile extends ImageFile {
  private static final ImageReaderSpi PROVIDER = new WebPImageReaderSpi();
  private static final int FLAGS_AT = 20;
  private static final int HAS_PROFILE = 0x20;
  private static final int FIRST_CHUNK_OF_FRAME = 16;

  private final Map<String, ByteBuffer> chunks = new HashMap<>();

  WebpFile(byte[] file) throws IOException {
    super(PROVIDER, withoutProfile(file));
    ByteBuffer data = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    long end = 8 + Integer.toUnsignedLong(data.getInt(4));
    requireInput(end <= file.length, "Cannot read the image: it is damaged (it is cut short)");
    for (int at = 12; at + 8 <= end; ) {
      int length = data.getInt(at + 4);
      chunks.putIfAbsent(
          new String(file, at, 4, StandardCharsets.ISO_8859_1),
          data.slice(at + 8, length).order(ByteOrder.LITTLE_ENDIAN));
      at += 8 + length + length % 2;
    }
  }

  /** The reader applies a profile that the header announces. */
  private static ByteStream withoutProfile(byte[] file) {
    byte[] head = Arrays.copyOf(file, FLAGS_AT + 1);
    if (head[15] == 'X') {
      head[FLAGS_AT] = (byte) (head[FLAGS_AT] & ~HAS_PROFILE);
    }
    return new ByteStream(head, ByteBuffer.wrap(file), head.length);
  }

  @Override
  Dimension size() throws IOException {
    ByteBuffer header = chunks.get("VP8X");
    return header == null
        ? super.size()
        : new Dimension(1 + threeBytes(header, 4), 1 + threeBytes(header, 7));
  }

  @Override
  int orientation() {
    ByteBuffer exif = chunks.get("EXIF");
    return exif == null ? Orientation.UPRIGHT : Orientation.inExif(exif);
  }

  @Override
  ByteBuffer profile() {
    return chunks.getOrDefault("ICCP", super.profile());
  }

  @Override
  BufferedImage read() throws IOException {
    ByteBuffer frame = chunks.get("ANMF");
    Point corner =
        frame == null ? new Point() : new Point(2 * threeBytes(frame, 0), 2 * threeBytes(frame, 3));
    Dimension canvas = size();
    requireInput(
        corner.x + reader.getWidth(0) <= canvas.width
            && corner.y + reader.getHeight(0) <= canvas.height,
        "Cannot read the image: it is damaged (a frame lies outside the canvas)");
    BufferedImage image = super.read();
    if (frame == null ? !chunks.containsKey("VP8L") : frame.get(FIRST_CHUNK_OF_FRAME + 3) != 'L') {
      ChromaSmoothing.apply(image.getRaster());
    }
    return Rasters.onCanvas(image, corner, canvas, 0);
  }

  private static int threeBytes(ByteBuffer data, int at) {
    return data.getChar(at) | Byte.toUnsignedInt(data.get(at + 2)) << 16;
  }
}
