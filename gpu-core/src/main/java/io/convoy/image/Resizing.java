package io.convoy.image;

import static io.convoy.tensor.Checks.require;
import static io.convoy.tensor.Checks.requireInput;

import io.convoy.tensor.Shape;
import java.io.Serializable;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * How an image is resized, and cropped about its centre, by torchvision's rules.
 *
 * @param resize nothing, the shorter side, or height and width
 * @param crop nothing, or height and width; a smaller image gets a border
 */
public record Resizing(
    List<Integer> resize, Interpolation method, List<Integer> crop, Preprocessing.Framing framing)
    implements Serializable {
  private static final int MAX_SIZE = 16384;
  private static final int LETTERBOX_GREY = 114;

  /** Of an axis resized from {@code source} pixels, the {@code count} from {@code first} on. */
  public record Axis(Interpolation method, int source, int resized, int first, int count) {
    public boolean scales() {
      return resized != source;
    }

    /** Words in the filter of one position. */
    public int filterWords() {
      return method.filterWords(source, resized);
    }

    /** Each position's filter, as {@code resize.cl} reads it. */
    public int[] filters() {
      int[] words = new int[Math.multiplyExact(count, filterWords())];
      method.writeFilters(source, resized, first, count, IntBuffer.wrap(words));
      return words;
    }
  }

  public Resizing {
    require(
        Stream.concat(resize.stream(), crop.stream())
            .allMatch(size -> size >= 1 && size <= MAX_SIZE),
        "Invalid sizes %s and %s to resize and crop to: each must be from 1 to %s",
        resize,
        crop,
        MAX_SIZE);
  }

  /**
   * The height and width of every result, each {@link Shape#UNKNOWN} if it depends on the image.
   */
  public List<Integer> size() {
    return !crop.isEmpty()
        ? crop
        : resize.size() == 2 ? resize : List.of(Shape.UNKNOWN, Shape.UNKNOWN);
  }

  /** Down, then across. */
  public List<Axis> axes(int height, int width) {
    return List.of(axis(0, height, width), axis(1, height, width));
  }

  public int borderLevel() {
    return framing == Preprocessing.Framing.LETTERBOX ? LETTERBOX_GREY : 0;
  }

  @Override
  public String toString() {
    return ("resize"
            + (crop.isEmpty() ? List.of(resize, method) : List.of(resize, method, framing, crop)))
        .toLowerCase(Locale.ROOT);
  }

  private Axis axis(int which, int height, int width) {
    int source = which == 0 ? height : width;
    long resized =
        resize.isEmpty()
            ? source
            : resize.size() == 2
                ? resize.get(which)
                : (long) resize.get(0) * source / Math.min(height, width);
    if (framing == Preprocessing.Framing.LETTERBOX) {
      double ratio = Math.min((double) crop.get(0) / height, (double) crop.get(1) / width);
      resized = Math.max(1, (long) Math.rint(source * ratio));
    }
    requireInput(
        resized <= 1 << 24,
        "Invalid image of %s x %s pixels: it is too thin to resize",
        height,
        width);
    int count = crop.isEmpty() ? (int) resized : crop.get(which);
    int margin = (int) resized - count;
    int first =
        framing == Preprocessing.Framing.CENTRE_DOWN
            ? Math.floorDiv(margin, 2)
            : margin < 0 ? margin / 2 : (int) Math.rint(margin / 2.0);
    return new Axis(method, source, (int) resized, first, count);
  }
}
