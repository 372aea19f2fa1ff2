package io.convoy.image;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/**
 * Looks up single tags in the first directory of a TIFF file or an EXIF block. A metadata library
 * parses every directory and maker note, which takes longer than a GPU takes over the pixels. A
 * damaged directory counts as having no tags.
 */
final class TiffTags {
  static final int BITS_PER_SAMPLE = 258;
  static final int PHOTOMETRIC = 262;
  static final int STRIP_OFFSETS = 273;
  static final int ORIENTATION = 274;
  static final int SAMPLES_PER_PIXEL = 277;
  static final int STRIP_BYTES = 279;
  static final int PLANAR_CONFIGURATION = 284;
  static final int TILE_OFFSETS = 324;
  static final int TILE_BYTES = 325;
  static final int EXTRA_SAMPLES = 338;
  static final int SAMPLE_FORMAT = 339;
  static final int ICC_PROFILE = 34675;

  private static final int BIG_TIFF = 43;
  private static final int SHORT = 3;
  private static final int LONG = 4;
  private static final int LONG8 = 16;

  private final ByteBuffer data;

  TiffTags(ByteBuffer block) {
    boolean intel = block.hasRemaining() && block.get(block.position()) == 'I';
    data = block.slice().order(intel ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
  }

  /** The tag's first value. */
  int number(int tag, int fallback) {
    return find(tag).map(Field::first).orElse(fallback);
  }

  /** A view of the tag's values. */
  Optional<ByteBuffer> bytes(int tag) {
    return find(tag).map(Field::values);
  }

  /** Changes the first value of a tag of 16-bit numbers, if the tag is there. */
  void set(int tag, int value) {
    bytes(tag).ifPresent(values -> values.putShort(0, (short) value));
  }

  private record Field(int size, ByteBuffer values) {
    int first() {
      return size == 4 ? values.getInt(0) : size == 2 ? values.getChar(0) : values.get(0);
    }
  }

  private Optional<Field> find(int tag) {
    try {
      int word = data.getChar(2) == BIG_TIFF ? 8 : 4;
      int directory = unsigned(word, word);
      int countSize = word == 8 ? 8 : 2;
      int entry = directory + countSize;
      for (int left = unsigned(directory, countSize); left > 0; left--, entry += 4 + 2 * word) {
        if (data.getChar(entry) == tag) {
          int type = data.getChar(entry + 2);
          int size = type == LONG8 ? 8 : type == LONG ? 4 : type == SHORT ? 2 : 1;
          int length = Math.multiplyExact(size, unsigned(entry + 4, word));
          int at = length <= word ? entry + 4 + word : unsigned(entry + 4 + word, word);
          return length > 0
              ? Optional.of(new Field(size, data.slice(at, length).order(data.order())))
              : Optional.empty();
        }
      }
      return Optional.empty();
    } catch (IndexOutOfBoundsException | ArithmeticException e) {
      return Optional.empty();
    }
  }

  private int unsigned(int at, int size) {
    return size == 8
        ? Math.toIntExact(data.getLong(at))
        : size == 4 ? data.getInt(at) : data.getChar(at);
  }
}
