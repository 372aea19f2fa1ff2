package io.convoy.image;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Reads a {@link BaselineJpeg}. Whatever libjpeg would refuse, warn of or treat specially is left
 * to it.
 */
final class BaselineReader {
  private static final int SIGNATURE = 0xFFD8FF;
  private static final int LAST_BASELINE_FRAME = 0xC1;
  private static final int HUFFMAN_TABLES = 0xC4;
  private static final int SCAN = 0xDA;
  private static final int QUANTISATION_TABLES = 0xDB;
  private static final int RESTART_INTERVAL = 0xDD;
  private static final int MAX_SIDE = 65500;

  // Positions in the stream are counted in bits, and so are those of its blocks, in 30 bits.
  private static final int MAX_FILE_BYTES = 1 << 27;

  // libjpeg upsamples narrower images by another filter.
  private static final int LEAST_WIDTH = 5;

  private final ByteBuffer file;
  private final JpegSegments segments;
  private final int[] huffmanAt = new int[8];
  private final int[] divisorsAt = new int[4];
  private final int[] tablesAt = new int[7];
  private int frameAt;
  private int scanStart;
  private int interval;
  private int lumaDown = 1;
  private int lumaAcross = 1;

  private BaselineReader(ByteBuffer content) {
    file = content;
    segments = new JpegSegments(content);
  }

  static Optional<BaselineJpeg> read(ByteBuffer content, long maxPixels) {
    if (content.limit() < 4
        || content.limit() > MAX_FILE_BYTES
        || content.getInt(0) >>> 8 != SIGNATURE) {
      return Optional.empty();
    }
    return Optional.of(new BaselineReader(content))
        .filter(reader -> reader.isPlain(maxPixels) && reader.readTables())
        .map(BaselineReader::headers)
        // A block takes two bits at least, so a header cannot claim more than its file could fill.
        .filter(jpeg -> jpeg.blocks() <= 4L * jpeg.scanBytes());
  }

  private BaselineJpeg headers() {
    return new BaselineJpeg(
        new Orientation(segments.orientation(), segments.height(), segments.width()),
        segments.components(),
        lumaDown,
        lumaAcross,
        interval,
        scanStart,
        file.limit() - scanStart,
        tablesAt);
  }

  private boolean isPlain(long maxPixels) {
    int height = segments.height();
    int width = segments.width();
    return segments.isOneHuffmanScan()
        && segments.bits() == 8
        && (segments.components() == 1 || (segments.components() == 3 && segments.isYcc()))
        && height >= 1
        && width >= LEAST_WIDTH
        && Math.max(height, width) <= MAX_SIDE
        && (long) height * width <= Math.min(maxPixels, Integer.MAX_VALUE / 4);
  }

  private boolean readTables() {
    for (int at : segments.tableSegments()) {
      int marker = byteAt(at + 1);
      int body = at + 4;
      int end = at + 2 + file.getChar(at + 2);
      boolean regular =
          switch (marker) {
            case HUFFMAN_TABLES -> readHuffmanTables(body, end);
            case QUANTISATION_TABLES -> readDivisors(body, end);
            case RESTART_INTERVAL -> readInterval(body, end);
            case SCAN -> readScan(body, end);
            default -> marker <= LAST_BASELINE_FRAME && readFrame(body, end);
          };
      if (!regular) {
        return false;
      }
    }
    return true;
  }

  private boolean readHuffmanTables(int body, int end) {
    int at = body;
    while (at + 17 <= end && (byteAt(at) & ~0x13) == 0) {
      boolean dc = byteAt(at) < 16;
      huffmanAt[byteAt(at) % 16 * 2 + (dc ? 0 : 1)] = at + 1;
      int symbols = 0;
      int room = 1 << 16;
      for (int length = 1; length <= 16; length++) {
        symbols += byteAt(at + length);
        room -= byteAt(at + length) << (16 - length);
      }
      at += 17;
      // No code may be all ones, so some room must be left.
      if (room <= 0 || symbols > 256 || at + symbols > end) {
        return false;
      }
      for (int last = at + symbols; at < last; at++) {
        if (dc && byteAt(at) > 15) {
          return false;
        }
      }
    }
    return at == end;
  }

  private boolean readDivisors(int body, int end) {
    int at = body;
    for (; at + 65 <= end && byteAt(at) < divisorsAt.length; at += 65) {
      divisorsAt[byteAt(at)] = at + 1;
    }
    return at == end;
  }

  private boolean readInterval(int body, int end) {
    interval = file.getChar(body);
    return end == body + 2;
  }

  private boolean readFrame(int body, int end) {
    if (frameAt != 0 || end != body + 6 + 3 * segments.components()) {
      return false;
    }
    frameAt = body + 6;
    int sampling = byteAt(frameAt + 1);
    if (segments.components() == 1) {
      return sampling == 0x11 || sampling == 0x22;
    }
    lumaAcross = sampling / 16;
    lumaDown = sampling % 16;
    return (sampling == 0x11 || sampling == 0x21 || sampling == 0x22)
        && byteAt(frameAt + 4) == 0x11
        && byteAt(frameAt + 7) == 0x11
        && IntStream.of(0, 3, 6).map(i -> byteAt(frameAt + i)).distinct().count() == 3;
  }

  private boolean readScan(int body, int end) {
    int last = segments.components() - 1;
    if (frameAt == 0 || end != body + 4 + 2 * segments.components()) {
      return false;
    }
    scanStart = end;
    for (int i = 0; i < 3; i++) {
      int component = Math.min(i, last);
      int selectors = byteAt(body + 2 + 2 * component);
      int divisors = byteAt(frameAt + 3 * component + 2);
      if (byteAt(body + 1 + 2 * component) != byteAt(frameAt + 3 * component)
          || (selectors & ~0x33) != 0
          || divisors > 3) {
        return false;
      }
      tablesAt[Math.min(i, 1) * 2] = huffmanAt[selectors / 16 * 2];
      tablesAt[Math.min(i, 1) * 2 + 1] = huffmanAt[selectors % 16 * 2 + 1];
      tablesAt[4 + i] = divisorsAt[divisors];
    }
    // A decoder that starts in mid-stream tells the components apart only by their codes.
    boolean distinct =
        last == 0 || (byteAt(body + 2) != byteAt(body + 4) && byteAt(body + 4) == byteAt(body + 6));
    // The scan's first byte must not seem to follow a marker's.
    return distinct && byteAt(end - 1) != 0xFF && Arrays.stream(tablesAt).allMatch(at -> at > 0);
  }

  private int byteAt(int at) {
    return Byte.toUnsignedInt(file.get(at));
  }
}
