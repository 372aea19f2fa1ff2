package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the segments before a JPEG file's first scan say, and the file without its metadata. */
final class JpegSegments {
  static final String PROFILE_PREFIX = "ICC_PROFILE\0";
  static final int APP2_PROFILE = 0xE2;
  static final byte[] START_AND_JFIF =
      "\u00FF\u00D8\u00FF\u00E0\0\20JFIF\0\1\1\0\0\1\0\1\0\0".getBytes(StandardCharsets.ISO_8859_1);

  private static final int SCAN = 0xDA;
  private static final int APP0_JFIF = 0xE0;
  private static final int APP1_EXIF = 0xE1;
  private static final int APP14_ADOBE = 0xEE;
  private static final int NO_ADOBE = -1;

  private final ByteBuffer file;
  private final ByteArrayOutputStream tables = new ByteArrayOutputStream(1024);
  private final Map<Integer, ByteBuffer> profileParts = new TreeMap<>();
  private final List<Integer> tableSegments = new ArrayList<>();
  private final int scanComponents;
  private final int pixelsAt;
  private boolean jfif;
  private int adobeTransform = NO_ADOBE;
  private int orientation;
  private int frameMarker;
  private ByteBuffer frame = ByteBuffer.allocate(0);

  /** {@code file} is a slice of an array. */
  JpegSegments(ByteBuffer file) {
    this.file = file;
    tables.writeBytes(START_AND_JFIF);
    int at = nextMarker(2);
    for (int end = endOf(at); marker(at) != SCAN; at = nextMarker(end), end = endOf(at)) {
      note(marker(at), at + 4, end - at - 4);
      if (marker(at) < APP0_JFIF) {
        keep(at, end - at);
        tableSegments.add(at);
      }
    }
    tableSegments.add(at);
    pixelsAt = endOf(at);
    requireInput(
        frame.limit() >= 9 && pixelsAt - at >= 10,
        "Cannot read the image: it is damaged (its JPEG header is incomplete)");
    scanComponents = file.get(at + 4);
    keep(at, pixelsAt - at - (isProgressive() ? 0 : 3));
    if (!isProgressive()) {
      // Some phones leave these three bytes wrong, and libjpeg reports only its first warning.
      tables.writeBytes(new byte[] {0, 63, 0});
    }
  }

  /**
   * With no ICC profile, which ImageIO would apply, and marked as YCbCr, which it would otherwise
   * guess by rules of its own.
   */
  ByteStream withoutMetadata() {
    return new ByteStream(tables.toByteArray(), file, pixelsAt);
  }

  /** Where each segment that is not metadata starts, up to the first scan's. */
  List<Integer> tableSegments() {
    return tableSegments;
  }

  int bits() {
    return frame.get(0);
  }

  int height() {
    return frame.getChar(1);
  }

  int width() {
    return frame.getChar(3);
  }

  int components() {
    return frame.get(5);
  }

  int orientation() {
    return orientation;
  }

  /** Whether the first three components are luma and chroma, by libjpeg's rules. */
  boolean isYcc() {
    if (components() != 3) {
      return components() == 4 && adobeTransform != NO_ADOBE && adobeTransform != 0;
    }
    boolean namedRgb = frame.get(6) == 'R' && frame.get(9) == 'G' && frame.get(12) == 'B';
    return jfif || (adobeTransform == NO_ADOBE ? !namedRgb : adobeTransform != 0);
  }

  boolean isOneHuffmanScan() {
    return frameMarker <= 0xC1 && scanComponents == components();
  }

  ByteBuffer profile() {
    ByteBuffer profile =
        ByteBuffer.allocate(profileParts.values().stream().mapToInt(ByteBuffer::remaining).sum());
    profileParts.values().forEach(part -> profile.put(part.duplicate()));
    return profile.flip();
  }

  private void keep(int at, int length) {
    tables.write(file.array(), file.arrayOffset() + at, length);
  }

  private boolean isProgressive() {
    return frameMarker % 4 == 2;
  }

  private void note(int marker, int body, int length) {
    if (marker >= 0xC0 && marker <= 0xCF && (marker == 0xC0 || marker % 4 != 0)) {
      frameMarker = marker;
      frame = file.slice(body, length);
    } else if (marker == APP0_JFIF && length >= 14 && startsWith(body, "JFIF\0")) {
      jfif = true;
    } else if (marker == APP1_EXIF && orientation == 0) {
      orientation = Orientation.inApp1(file.array(), file.arrayOffset() + body, length);
    } else if (marker == APP2_PROFILE && length >= 14 && startsWith(body, PROFILE_PREFIX)) {
      profileParts.put(Byte.toUnsignedInt(file.get(body + 12)), file.slice(body + 14, length - 14));
    } else if (marker == APP14_ADOBE && length >= 12 && startsWith(body, "Adobe")) {
      adobeTransform = Byte.toUnsignedInt(file.get(body + 11));
    }
  }

  /** Passes over restart markers, fill bytes and stray bytes, as libjpeg does. */
  private int nextMarker(int from) {
    for (int at = from; at + 1 < file.limit(); at++) {
      if (file.get(at) == (byte) 0xFF) {
        int marker = marker(at);
        if (marker >= 0xC0 && marker != 0xFF && (marker < 0xD0 || marker > 0xD8)) {
          return at;
        }
      }
    }
    return file.limit();
  }

  private int endOf(int at) {
    requireInput(
        at + 4 <= file.limit() && length(at) >= 2 && length(at) <= file.limit() - at - 2,
        "Cannot read the image: it is damaged (it ends before its pixels begin)");
    return at + 2 + length(at);
  }

  private int marker(int at) {
    return Byte.toUnsignedInt(file.get(at + 1));
  }

  private int length(int at) {
    return file.getChar(at + 2);
  }

  private boolean startsWith(int at, String text) {
    return new String(
            file.array(), file.arrayOffset() + at, text.length(), StandardCharsets.ISO_8859_1)
        .equals(text);
  }
}
