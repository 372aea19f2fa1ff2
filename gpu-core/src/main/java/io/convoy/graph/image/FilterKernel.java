package io.convoy.graph.image;

import static io.convoy.tensor.Checks.require;

import io.convoy.kernels.ImageKernel;
import io.convoy.runtime.Sha256;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A filter as a sum of separable terms. Its anchor is at half its size, rounded down, as in OpenCV.
 *
 * @param name tells it from every other kernel
 * @param magnitude whether the terms add up as the sides of a right triangle do
 */
public record FilterKernel(String name, List<Term> terms, boolean magnitude)
    implements Serializable {
  public static final String NAMES =
      "gaussian:SIGMA, box:SIDE, sobel, sobel_x, sobel_y, sharpen or laplacian";

  private static final int MAX_SIDE = ImageKernel.MAX_FILTER_SIDE;
  private static final int MAX_SIGMA = MAX_SIDE / 6;
  private static final float[] SMOOTH = {1, 2, 1};
  private static final float[] SLOPE = {-1, 0, 1};

  /** A column times a row. The column starts {@code top} lines from the result's. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Term(int top, float[] down, float[] across) implements Serializable {
    static Term centred(float[] down, float[] across) {
      return new Term(-(down.length / 2), down, across);
    }
  }

  /** One of {@link #NAMES}. */
  public static FilterKernel named(String text) {
    String name = text.strip().toLowerCase(Locale.ROOT);
    Term sobelX = Term.centred(SMOOTH, SLOPE);
    Term sobelY = Term.centred(SLOPE, SMOOTH);
    List<Term> terms =
        switch (name.replaceFirst(":.*", ":")) {
          case "gaussian:" -> bothWays(gaussian(parameter(name)));
          case "box:" -> bothWays(box(parameter(name)));
          case "sobel" -> List.of(sobelX, sobelY);
          case "sobel_x" -> List.of(sobelX);
          case "sobel_y" -> List.of(sobelY);
          case "sharpen" -> termsOf(new float[][] {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}});
          case "laplacian" -> termsOf(new float[][] {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}});
          default ->
              throw new IllegalArgumentException(
                  "Invalid kernel '" + text + "': expected a 2-D array, " + NAMES);
        };
    return new FilterKernel(name, terms, name.equals("sobel"));
  }

  /** From weights {@code [height, width]}. */
  public static FilterKernel of(Tensor weights) {
    Shape shape = weights.shape();
    require(
        shape.rank() == 2
            && shape.extents().stream().allMatch(side -> side >= 1 && side <= MAX_SIDE),
        "Invalid kernel of shape %s: expected [height, width], each from 1 to %s",
        shape,
        MAX_SIDE);
    require(
        weights.values().allMatch(Double::isFinite), "Invalid kernel: it holds NaN or infinity");
    ByteBuffer bytes = weights.toFloat32().bytes();
    float[][] rows = new float[shape.extent(0)][shape.extent(1)];
    Arrays.stream(rows).forEach(bytes.asFloatBuffer()::get);
    byte[] content = new byte[bytes.remaining()];
    bytes.get(content);
    return new FilterKernel(
        shape + "@" + Sha256.hex(content).substring(0, 32), termsOf(rows), false);
  }

  /** The most lines above or below its own that a result reads. */
  int reach() {
    return terms.stream()
        .mapToInt(term -> Math.max(-term.top, term.top + term.down.length - 1))
        .max()
        .orElse(0);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FilterKernel kernel && kernel.name.equals(name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name;
  }

  /** One term if the rows are multiples of each other, to within rounding; else one for each. */
  private static List<Term> termsOf(float[][] rows) {
    int width = rows[0].length;
    int pivot =
        IntStream.range(0, rows.length * width)
            .boxed()
            .max(Comparator.comparingDouble(i -> Math.abs(rows[i / width][i % width])))
            .orElseThrow();
    float[] across = rows[pivot / width];
    float[] down = new float[rows.length];
    boolean separable = true;
    for (int y = 0; y < rows.length; y++) {
      down[y] = rows[y][pivot % width] / across[pivot % width];
      for (int x = 0; x < width; x++) {
        separable &=
            Math.abs((double) down[y] * across[x] - rows[y][x]) <= 4e-7 * Math.abs(rows[y][x]);
      }
    }
    return separable
        ? List.of(Term.centred(down, across))
        : IntStream.range(0, rows.length)
            .mapToObj(y -> new Term(y - rows.length / 2, new float[] {1}, rows[y]))
            .toList();
  }

  private static List<Term> bothWays(double[] profile) {
    double total = Arrays.stream(profile).sum();
    float[] weights = new float[profile.length];
    IntStream.range(0, weights.length).forEach(i -> weights[i] = (float) (profile[i] / total));
    return List.of(Term.centred(weights, weights));
  }

  private static double[] gaussian(double sigma) {
    require(
        sigma > 0 && sigma <= MAX_SIGMA,
        "Invalid kernel: a Gaussian's sigma must be above 0 and at most %s",
        MAX_SIGMA);
    int radius = (int) Math.ceil(3 * sigma);
    return IntStream.rangeClosed(-radius, radius)
        .mapToDouble(x -> Math.exp(-0.5 * Math.pow(x / sigma, 2)))
        .toArray();
  }

  private static double[] box(double side) {
    require(
        side >= 1 && side <= MAX_SIDE && side == (int) side,
        "Invalid kernel: a box's side must be a whole number from 1 to %s",
        MAX_SIDE);
    return DoubleStream.generate(() -> 1).limit((int) side).toArray();
  }

  private static double parameter(String name) {
    try {
      return Double.parseDouble(name.substring(name.indexOf(':') + 1));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "Invalid kernel '" + name + "': expected a number after the colon", e);
    }
  }
}
