package io.convoy.image;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/**
 * Writes 8-bit PNG files. ImageIO's writer tries every filter and searches for matches in noise.
 */
final class PngWriter {
  private static final byte[] SIGNATURE = {(byte) 0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
  private static final byte UP = 2;
  private static final byte AVERAGE = 3;
  private static final long TOP_BITS = 0x8080808080808080L;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int CHUNK_BYTES = 1 << 16;
  private static final int SAMPLED_ROWS = 16;

  private final Pixels image;
  private final int size;
  private final ByteArrayOutputStream file;
  private final int samples;
  // Each has a pixel of zeros before the row, which is what filters see there, and room after it.
  private byte[] above;
  private byte[] row;
  private final byte[] line;

  private PngWriter(Pixels image) {
    this.image = image;
    size = image.order().bytes();
    samples = image.width() * size;
    file = new ByteArrayOutputStream(image.data().length / 3 + 128);
    above = new byte[size + samples + Long.BYTES];
    row = new byte[above.length];
    line = new byte[above.length];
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
    chunk("IHDR", header, 0, header.length);
    if (profile.length > 0) {
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      body.writeBytes("ICC profile\0\0".getBytes(StandardCharsets.US_ASCII));
      try (OutputStream out = new DeflaterOutputStream(body)) {
        out.write(profile);
      }
      chunk("iCCP", body.toByteArray(), 0, body.size());
    }
    if (isFlat()) {
      Deflater deflater = new Deflater(Deflater.BEST_SPEED);
      try {
        writePixels(
            UP,
            new DeflaterOutputStream(
                new BufferedOutputStream(new PixelChunks(), CHUNK_BYTES), deflater));
      } finally {
        deflater.end();
      }
    } else {
      writePixels(AVERAGE, new HuffmanStream(new PixelChunks(), image.data().length));
    }
    chunk("IEND", header, 0, 0);
    return file.toByteArray();
  }

  /** Makes a chunk of each write. */
  private final class PixelChunks extends OutputStream {
    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] data, int offset, int length) {
      chunk("IDAT", data, offset, length);
    }
  }

  private void writePixels(byte filter, OutputStream compressor) throws IOException {
    Arrays.fill(above, (byte) 0);
    try (compressor) {
      for (int y = 0; y < image.height(); y++) {
        filter(filter, y);
        compressor.write(line, 0, 1 + samples);
      }
    }
  }

  /** Matches pay in drawings and masks. Photos are smaller, and far quicker, without them. */
  private boolean isFlat() {
    long repeats = 0;
    long count = 0;
    for (int y = 1; y < image.height(); y += Math.max(8, image.height() / SAMPLED_ROWS)) {
      copyRow(y - 1, above);
      filter(UP, y);
      for (int i = 1 + size; i <= samples; i++, count++) {
        repeats += line[i] == line[i - size] ? 1 : 0;
      }
    }
    return 3 * repeats >= 2 * count;
  }

  /** Leaves the filter's number and the row's residuals in {@link #line}, eight at a time. */
  private void filter(byte filter, int y) {
    byte[] here = row;
    copyRow(y, here);
    line[0] = filter;
    for (int i = 0; i < samples; i += Long.BYTES) {
      long value = (long) LONGS.get(here, size + i);
      long up = (long) LONGS.get(above, size + i);
      long left = filter == UP ? up : (long) LONGS.get(here, i);
      long guess = (left & up) + (((left ^ up) >>> 1) & ~TOP_BITS);
      long residual = ((value | TOP_BITS) - (guess & ~TOP_BITS)) ^ (~(value ^ guess) & TOP_BITS);
      LONGS.set(line, 1 + i, residual);
    }
    row = above;
    above = here;
  }

  private void chunk(String type, byte[] body, int offset, int length) {
    byte[] name = type.getBytes(StandardCharsets.US_ASCII);
    CRC32 sum = new CRC32();
    sum.update(name);
    sum.update(body, offset, length);
    file.writeBytes(ByteBuffer.allocate(8).putInt(length).put(name).array());
    file.write(body, offset, length);
    file.writeBytes(ByteBuffer.allocate(4).putInt((int) sum.getValue()).array());
  }

  /** Copies a row with red first, as a file holds it, after one pixel of zeros. */
  private void copyRow(int y, byte[] row) {
    byte[] data = image.data();
    int from = y * samples;
    int end = size + samples;
    if (image.order().offsetOf(0) == 0) {
      System.arraycopy(data, from, row, size, samples);
      return;
    }
    // A whole int at a time, but for the last pixel. A byte too many is overwritten by the next.
    int to = size;
    for (; to + Integer.BYTES <= end; to += size, from += size) {
      int bgra = (int) INTS.get(data, from);
      INTS.set(row, to, Integer.rotateRight(Integer.reverseBytes(bgra), 8));
    }
    for (int channel = 0; to < end; channel++) {
      row[to++] = data[from + 2 - channel];
    }
  }
}
