package io.convoy.image;

import static io.convoy.tensor.Checks.requireInput;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Set;

/**
 * The segments of a JPEG file before its first scan.
 *
 * @param adobeTransform the colour transform in Adobe's segment, or -1 without one
 * @param withoutProfile the whole file less its ICC profile, which ImageIO would apply
 */
@SuppressWarnings("ArrayRecordComponent")
record JpegHeader(int components, int adobeTransform, int orientation, byte[] withoutProfile) {
  private static final int SCAN = 0xDA;
  private static final int APP1_EXIF = 0xE1;
  private static final int APP2_PROFILE = 0xE2;
  private static final int APP14_ADOBE = 0xEE;
  private static final Set<Integer> FRAMES = Set.of(0xC0, 0xC1, 0xC2);

  static boolean isJpeg(byte[] file) {
    return file.length > 2 && file[0] == (byte) 0xFF && file[1] == (byte) 0xD8;
  }

  static JpegHeader parse(byte[] file) {
    ByteArrayOutputStream kept = new ByteArrayOutputStream(file.length);
    kept.write(file, 0, 2);
    int components = 0;
    int adobeTransform = -1;
    int orientation = 0;
    int at = 2;
    while (true) {
      // Fill bytes and stray data between segments are passed over, as libjpeg does.
      while (at + 1 < file.length
          && (file[at] != (byte) 0xFF || file[at + 1] == (byte) 0xFF || file[at + 1] == 0)) {
        at++;
      }
      requireInput(
          at + 4 <= file.length, "Cannot read the JPEG image: it ends before its pixels begin");
      int marker = Byte.toUnsignedInt(file[at + 1]);
      if (marker == SCAN) {
        kept.write(file, at, file.length - at);
        return new JpegHeader(components, adobeTransform, orientation, kept.toByteArray());
      }
      int length = Short.toUnsignedInt(ByteBuffer.wrap(file).getShort(at + 2)) - 2;
      int body = at + 4;
      requireInput(
          length >= 0 && body + length <= file.length,
          "Cannot read the JPEG image: it ends before its pixels begin");
      if (FRAMES.contains(marker) && length >= 6) {
        components = file[body + 5];
      } else if (marker == APP14_ADOBE && length >= 12 && startsWith(file, body, "Adobe")) {
        adobeTransform = file[body + 11];
      } else if (marker == APP1_EXIF
          && orientation == 0
          && length > 6
          && startsWith(file, body, "Exif\0")) {
        orientation = Orientation.inExif(Arrays.copyOfRange(file, body + 6, body + length));
      }
      if (marker != APP2_PROFILE) {
        kept.write(file, at, 4 + length);
      }
      at = body + length;
    }
  }

  private static boolean startsWith(byte[] file, int at, String text) {
    return new String(file, at, text.length(), StandardCharsets.ISO_8859_1).equals(text);
  }
}
