package io.convoy.kernels;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** How a kernel divides its work. Tiles are data: tuning tables name them by {@link #text}. */
public sealed interface Tile {
  /** The name and numbers, such as {@code cpu:6x16x96}. */
  String text();

  boolean runsOn(Target target);

  /**
   * Reads what {@link #text} wrote.
   *
   * @throws IllegalArgumentException if the text names no valid tile
   */
  static Tile parse(String text) {
    Matcher form = Pattern.compile("(\\w+):(\\d{1,4}(x\\d{1,4}){0,4})").matcher(text);
    check(form.matches(), text, "expected a name and numbers, such as cpu:6x16x96");
    int[] n = Arrays.stream(form.group(2).split("x")).mapToInt(Integer::parseInt).toArray();
    return switch (form.group(1) + "/" + n.length) {
      case "cpu/3" -> new Cpu(n[0], n[1], n[2]);
      case "sparse/2" -> new Sparse(n[0], n[1]);
      case "portable/4" -> new Portable(n[0], n[1], n[2], n[3]);
      case "tensor/4" -> new TensorCore(n[0], n[1], n[2], n[3], OptionalInt.empty());
      case "halo/5" -> new TensorCore(n[0], n[1], n[2], n[3], OptionalInt.of(n[4]));
      case "patch/4" -> new Patch(n[0], n[1], n[2], n[3]);
      case "plane/3" -> new Plane(n[0], n[1], n[2]);
      default ->
          throw invalid(
              text,
              "expected sparse with 2 numbers, cpu or plane with 3, portable, tensor or patch with 4, or halo with 5");
    };
  }

  /** A tile of the matrix core: {@code m} output pixels by {@code n} output channels. */
  sealed interface Matrix extends Tile {
    int m();

    int n();
  }

  /** For {@code cpu_vectors.cl}: the register tile, and the rows that a work-item takes. */
  record Cpu(int m, int n, int blockRows) implements Matrix {
    public Cpu {
      check(
          m >= 1
              && m <= 32
              && List.of(8, 16, 32, 64).contains(n)
              && blockRows >= m
              && blockRows % m == 0,
          describe("cpu", m, n, blockRows),
          "expected 1 to 32 rows, 8, 16, 32 or 64 columns, and a block of whole tiles");
    }

    @Override
    public String text() {
      return describe("cpu", m, n, blockRows);
    }

    @Override
    public boolean runsOn(Target target) {
      return target.isCpu();
    }
  }

  /** For {@code cpu_sparse.cl}: the rows that a work-item takes, and one row's registers. */
  record Sparse(int m, int n) implements Matrix {
    /** The most panels that a work-item takes. */
    public static final int PANELS = 4;

    public Sparse {
      check(
          m >= 1 && m <= 256 && n >= 32 && n <= 128 && n % 16 == 0,
          describe("sparse", m, n),
          "expected 1 to 256 rows, and 32 to 128 columns in steps of 16");
    }

    @Override
    public String text() {
      return describe("sparse", m, n);
    }

    @Override
    public boolean runsOn(Target target) {
      // AVX2 has 16 registers of 8 floats, and not all can hold sums.
      return target == Target.WIDE_CPU || (target == Target.CPU && n < 128);
    }
  }

  /** For {@code portable_gpu.cl}: the work-group's tile, and each work-item's share. */
  record Portable(int m, int n, int itemM, int itemN) implements Matrix {
    public Portable {
      List<Integer> sides = List.of(16, 32, 64, 128, 256);
      check(
          sides.containsAll(List.of(m, n))
              && List.of(4, 8).containsAll(List.of(itemM, itemN))
              && m / itemM * (n / itemN) <= Math.min(256, 4 * m),
          describe("portable", m, n, itemM, itemN),
          "expected sides of " + sides + " and shares of 4 or 8, for at most 256 work-items");
    }

    public int items() {
      return m / itemM * (n / itemN);
    }

    @Override
    public String text() {
      return describe("portable", m, n, itemM, itemN);
    }

    @Override
    public boolean runsOn(Target target) {
      return !target.isCpu();
    }
  }

  /**
   * For {@code tensor_cores.cl}, or for {@code halo.cl}.
   *
   * @param haloGroups for the latter alone, how many work-groups share an SM's local memory
   */
  record TensorCore(int m, int n, int warps, int stages, OptionalInt haloGroups) implements Matrix {
    private static final int ROW_BYTES = 128;

    public TensorCore {
      int groups = haloGroups.orElse(1);
      check(
          List.of(4, 8, 16).contains(warps)
              && (m == 16 * warps || m == 32 * warps)
              && List.of(32, 64, 128, 256).contains(n)
              && n >= 4 * warps
              && stages >= 2
              && groups >= 1
              && groups * warps <= 32,
          text(m, n, warps, stages, haloGroups),
          "expected 4, 8 or 16 warps of 16 or 32 rows, 32 to 256 columns and at least 2 stages");
    }

    public boolean halo() {
      return haloGroups.isPresent();
    }

    /** The input pixels that {@code halo.cl} can hold beside its weights. */
    public int pixelCapacity() {
      // An SM has 228 KB. Each group loses 1 KB to the driver, and 1 KB covers its odds and ends.
      int bytes = (228 / haloGroups.orElseThrow() - 2) * 1024 - stages * n * ROW_BYTES;
      // A pixel takes a row and its scale. Pixels come in eights.
      return bytes / (ROW_BYTES + Float.BYTES) / 8 * 8;
    }

    /** A work-item's share of the SM's registers in {@code halo.cl}, which come in eights. */
    int registers() {
      return Math.min(255, 65536 / (haloGroups.orElseThrow() * warps * 32) / 8 * 8);
    }

    @Override
    public String text() {
      return text(m, n, warps, stages, haloGroups);
    }

    private static String text(int m, int n, int warps, int stages, OptionalInt haloGroups) {
      return haloGroups.isPresent()
          ? describe("halo", m, n, warps, stages, haloGroups.getAsInt())
          : describe("tensor", m, n, warps, stages);
    }

    @Override
    public boolean runsOn(Target target) {
      if (halo()) {
        return target == Target.HOPPER;
      }
      // Only sm_90a lets a static local array exceed 48 KB.
      int kilobytes = target == Target.HOPPER ? 226 : 48;
      return target.hasTensorCores() && stages * (m + n) * ROW_BYTES <= kilobytes * 1024;
    }
  }

  /** For depthwise convolution: a work-item's output pixels and channels, and the group's size. */
  record Patch(int height, int width, int lanes, int items) implements Tile {
    public Patch {
      check(
          height >= 1
              && width >= 1
              && height * width <= 64
              && List.of(4, 8, 16).contains(lanes)
              && items >= 1
              && items <= 256,
          describe("patch", height, width, lanes, items),
          "expected 1 to 64 pixels, 4, 8 or 16 lanes and 1 to 256 work-items");
    }

    @Override
    public String text() {
      return describe("patch", height, width, lanes, items);
    }

    @Override
    public boolean runsOn(Target target) {
      return lanes < 16 || target == Target.WIDE_CPU;
    }
  }

  /**
   * For {@code depthwise_planes.cl}: a work-item's lines and pixels in each, and the group's size.
   */
  record Plane(int height, int lanes, int items) implements Tile {
    public Plane {
      check(
          height >= 1 && height <= 32 && (lanes == 4 || lanes == 8) && items >= 1 && items <= 256,
          describe("plane", height, lanes, items),
          "expected 1 to 32 lines, 4 or 8 lanes and 1 to 256 work-items");
    }

    @Override
    public String text() {
      return describe("plane", height, lanes, items);
    }

    @Override
    public boolean runsOn(Target target) {
      return true;
    }
  }

  private static String describe(String name, int... numbers) {
    return Arrays.stream(numbers)
        .mapToObj(Integer::toString)
        .collect(Collectors.joining("x", name + ":", ""));
  }

  private static void check(boolean valid, String text, String rule) {
    if (!valid) {
      throw invalid(text, rule);
    }
  }

  private static IllegalArgumentException invalid(String text, String rule) {
    return new IllegalArgumentException("Invalid tile '" + text + "': " + rule);
  }
}
