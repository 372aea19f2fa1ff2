package io.convoy.image;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/**
 * Writes 8-bit PNG files. ImageIO's writer tries every filter and searches for matches in noise.
 */
final class PngWriter {
  private static final byte[] SIGNATURE = {(byte) 0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
  private static final byte PAETH = 4;
  private static final int CHUNK_BYTES = 1 << 16;
  private static final int SAMPLED_ROWS = 16;

  private final Pixels image;
  private final int size;
  private final ByteArrayOutputStream file;
  // Each starts with a pixel of zeros, which is what the filter sees left of the image.
  private byte[] above;
  private byte[] row;
  private final byte[] filtered;

  private PngWriter(Pixels image) {
    this.image = image;
    size = image.order().bytes();
    file = new ByteArrayOutputStream(image.data().length / 3 + 128);
    above = new byte[(1 + image.width()) * size];
    row = new byte[above.length];
    filtered = new byte[above.length];
  }

  static byte[] write(Pixels image, byte[] profile) {
    try {
      return new PngWriter(image).write(profile);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] write(byte[] profile) throws IOException {
    file.writeBytes(SIGNATURE);
    byte[] header = new byte[13];
    ByteBuffer.wrap(header)
        .putInt(image.width())
        .putInt(image.height())
        .put((byte) 8)
        .put((byte) (size == 1 ? 0 : size == 3 ? 2 : 6));
    chunk("IHDR", header, header.length);
    if (profile.length > 0) {
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      body.writeBytes("ICC profile\0\0".getBytes(StandardCharsets.US_ASCII));
      try (OutputStream out = new DeflaterOutputStream(body)) {
        out.write(profile);
      }
      chunk("iCCP", body.toByteArray(), body.size());
    }
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try {
      deflater.setStrategy(isFlat() ? Deflater.DEFAULT_STRATEGY : Deflater.HUFFMAN_ONLY);
      writePixels(deflater);
    } finally {
      deflater.end();
    }
    chunk("IEND", header, 0);
    return file.toByteArray();
  }

  private void writePixels(Deflater deflater) {
    byte[] body = new byte[Math.min(CHUNK_BYTES, 64 + image.data().length)];
    int length = 0;
    above = new byte[row.length];
    for (int y = 0; !deflater.finished(); ) {
      if (y < image.height() && deflater.needsInput()) {
        filter(y++);
        deflater.setInput(filtered, size - 1, filtered.length - size + 1);
      } else if (deflater.needsInput()) {
        deflater.finish();
      }
      length += deflater.deflate(body, length, body.length - length);
      if (length == body.length || deflater.finished()) {
        chunk("IDAT", body, length);
        length = 0;
      }
    }
  }

  /** Matches pay in drawings and masks. Photos are smaller, and far quicker, without them. */
  private boolean isFlat() {
    long zeros = 0;
    long count = 0;
    for (int y = 1; y < image.height(); y += Math.max(8, image.height() / SAMPLED_ROWS)) {
      ImageEncoder.copyRow(image, y - 1, size, above, size);
      filter(y);
      for (byte residual : filtered) {
        zeros += residual == 0 ? 1 : 0;
      }
      count += filtered.length;
    }
    return 4 * zeros >= 3 * count;
  }

  /** Leaves the filter's number and the row's residuals at the end of {@link #filtered}. */
  private void filter(int y) {
    byte[] here = row;
    byte[] before = above;
    ImageEncoder.copyRow(image, y, size, here, size);
    filtered[size - 1] = PAETH;
    for (int i = size; i < here.length; i++) {
      int left = here[i - size] & 0xFF;
      int up = before[i] & 0xFF;
      int corner = before[i - size] & 0xFF;
      int toLeft = Math.abs(up - corner);
      int toUp = Math.abs(left - corner);
      int toCorner = Math.abs(left + up - 2 * corner);
      // Masks rather than branches, which noise would mispredict.
      int nearest = left ^ ((left ^ up) & ((toUp - toLeft) >> 31));
      nearest ^= (nearest ^ corner) & (((toCorner - toLeft) & (toCorner - toUp)) >> 31);
      filtered[i] = (byte) (here[i] - nearest);
    }
    row = before;
    above = here;
  }

  private void chunk(String type, byte[] body, int length) {
    byte[] name = type.getBytes(StandardCharsets.US_ASCII);
    CRC32 sum = new CRC32();
    sum.update(name);
    sum.update(body, 0, length);
    file.writeBytes(ByteBuffer.allocate(8).putInt(length).put(name).array());
    file.write(body, 0, length);
    file.writeBytes(ByteBuffer.allocate(4).putInt((int) sum.getValue()).array());
  }
}
