package io.convoy.image;

import java.io.IOException;
import javax.imageio.stream.ImageInputStreamImpl;

/**
 * A file in memory, for ImageIO, whose own streams would copy it. Its start may be replaced. Its
 * length stays unknown, or TwelveMonkeys would refuse well-compressed files as implausible.
 */
final class ByteStream extends ImageInputStreamImpl {
  private static final byte[] NOTHING = {};

  private final byte[] head;
  private final int resumeAt;
  private byte[] file;

  ByteStream(byte[] file) {
    this(NOTHING, file, 0);
  }

  /** Gives {@code head}, and then the file from {@code resumeAt}. */
  ByteStream(byte[] head, byte[] file, int resumeAt) {
    this.head = head;
    this.file = file;
    this.resumeAt = resumeAt;
  }

  @Override
  public int read() {
    bitOffset = 0;
    if (streamPos < head.length) {
      return Byte.toUnsignedInt(head[(int) streamPos++]);
    }
    long at = streamPos - head.length + resumeAt;
    if (at >= file.length) {
      return -1;
    }
    streamPos++;
    return Byte.toUnsignedInt(file[(int) at]);
  }

  @Override
  public int read(byte[] to, int offset, int length) {
    bitOffset = 0;
    int fromHead = copy(head, streamPos, to, offset, length);
    long at = streamPos - head.length + resumeAt;
    int count = fromHead + copy(file, at, to, offset + fromHead, length - fromHead);
    return count == 0 && length > 0 ? -1 : count;
  }

  private int copy(byte[] from, long at, byte[] to, int offset, int most) {
    int count = (int) Math.max(0, Math.min(most, from.length - at));
    if (count > 0) {
      System.arraycopy(from, (int) at, to, offset, count);
      streamPos += count;
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    super.close();
    file = NOTHING; // The superclass's finalizer keeps this object for another collection.
  }
}
