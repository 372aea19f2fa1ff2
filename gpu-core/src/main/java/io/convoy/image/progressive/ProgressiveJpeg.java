package io.convoy.image.progressive;

import static io.convoy.image.progressive.UnusualFileException.expect;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Walks the segments of a progressive, Huffman-coded file. */
public final class ProgressiveJpeg {
  private static final int SEQUENTIAL_FRAME = 0xFFC1;
  private static final int PROGRESSIVE_FRAME = 0xFFC2;
  private static final int HUFFMAN_TABLES = 0xFFC4;
  private static final int END = 0xFFD9;
  private static final int SCAN = 0xFFDA;
  private static final int QUANTIZATION_TABLES = 0xFFDB;
  private static final int RESTART_INTERVAL = 0xFFDD;
  private static final int JFIF = 0xFFE0;
  private static final int ADOBE = 0xFFEE;

  private final byte[] file;
  private final ByteArrayOutputStream header = new ByteArrayOutputStream();
  private final Map<Integer, HuffmanTable> tables = new HashMap<>();
  private @Nullable Frame frame;
  private int restartInterval;
  private boolean scanned;

  private ProgressiveJpeg(byte[] file) {
    this.file = file;
  }

  /** Empty for any other kind of JPEG, and for one that is damaged, incomplete or very large. */
  public static Optional<byte[]> asSequential(byte[] file) {
    try {
      return Optional.of(new ProgressiveJpeg(file).recode());
    } catch (UnusualFileException | IndexOutOfBoundsException | BufferUnderflowException e) {
      return Optional.empty();
    }
  }

  private byte[] recode() {
    ByteBuffer data = ByteBuffer.wrap(file);
    header.write(file, 0, 2);
    int at = 2;
    while (data.getChar(at) != END) {
      at = read(data.getChar(at), at, data.slice(at + 4, data.getChar(at + 2) - 2));
    }
    // libjpeg smooths an image whose scans stop early.
    frame()
        .components
        .forEach(each -> expect(Arrays.stream(each.missingBits).allMatch(bits -> bits == 0)));
    return SequentialWriter.write(header.toByteArray(), frame(), 2 * file.length);
  }

  /** Returns the position of the next segment. */
  private int read(int marker, int at, ByteBuffer body) {
    int end = at + 4 + body.limit();
    switch (marker) {
      case SCAN -> {
        scanned = true;
        return new Scan(body, frame(), tables).decode(file, end, restartInterval);
      }
      case PROGRESSIVE_FRAME -> {
        expect(frame == null);
        frame = new Frame(body);
        header.writeBytes(ByteBuffer.allocate(2).putShort((short) SEQUENTIAL_FRAME).array());
        header.write(file, at + 2, end - at - 2);
      }
      case HUFFMAN_TABLES -> {
        while (body.hasRemaining()) {
          int id = body.get();
          expect((id & ~0x13) == 0);
          tables.put(id, new HuffmanTable(body, id < 16 ? 15 : 255));
        }
      }
      case RESTART_INTERVAL -> restartInterval = body.getChar();
      case QUANTIZATION_TABLES, JFIF, ADOBE -> {
        expect(!scanned);
        header.write(file, at, end - at);
      }
      default -> expect(marker > JFIF && marker < 0xFFFF);
    }
    return end;
  }

  private Frame frame() {
    expect(frame != null);
    return requireNonNull(frame);
  }
}
