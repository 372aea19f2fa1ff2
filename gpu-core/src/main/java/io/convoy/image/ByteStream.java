package io.convoy.image;

import java.io.IOException;
import java.nio.ByteBuffer;
import javax.imageio.stream.ImageInputStreamImpl;

/**
 * A file in memory, for ImageIO, whose own streams would copy it. Its start may be replaced. Its
 * length stays unknown, or TwelveMonkeys would refuse well-compressed files as implausible.
 */
final class ByteStream extends ImageInputStreamImpl {
  private static final byte[] NOTHING = {};

  private final byte[] head;
  private ByteBuffer rest;

  ByteStream(byte[] file) {
    this(NOTHING, ByteBuffer.wrap(file), 0);
  }

  /** Gives {@code head}, and then the file from {@code resumeAt}. */
  ByteStream(byte[] head, ByteBuffer file, int resumeAt) {
    this.head = head;
    int start = Math.min(resumeAt, file.limit());
    rest = file.slice(start, file.limit() - start);
  }

  @Override
  public int read() {
    bitOffset = 0;
    if (streamPos < head.length) {
      return Byte.toUnsignedInt(head[(int) streamPos++]);
    }
    long at = streamPos - head.length;
    if (at >= rest.limit()) {
      return -1;
    }
    streamPos++;
    return Byte.toUnsignedInt(rest.get((int) at));
  }

  @Override
  public int read(byte[] to, int offset, int length) {
    bitOffset = 0;
    int fromHead = copy(ByteBuffer.wrap(head), streamPos, to, offset, length);
    int count =
        fromHead + copy(rest, streamPos - head.length, to, offset + fromHead, length - fromHead);
    return count == 0 && length > 0 ? -1 : count;
  }

  private int copy(ByteBuffer from, long at, byte[] to, int offset, int most) {
    int count = (int) Math.max(0, Math.min(most, from.limit() - at));
    if (count > 0) {
      from.get((int) at, to, offset, count);
      streamPos += count;
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    super.close();
    // The superclass's finalizer keeps this object for another collection.
    rest = ByteBuffer.wrap(NOTHING);
  }
}
