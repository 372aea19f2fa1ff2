package io.convoy.kernels;

import java.util.stream.IntStream;

/**
 * The Winograd form F(tile, kernel) along one axis, with its matrices built by the Cook-Toom
 * method: {@code outputs = output * ((filter * taps) .* (input * patch))}.
 */
public record WinogradForm(int tile, int kernel) {
  // The last point of every form is infinity.
  private static final double[] FINITE_POINTS = {0, 1, -1, 2, -2, 0.5, -0.5};

  public static final int MAX_POINTS = FINITE_POINTS.length + 1;

  public int points() {
    return tile + kernel - 1;
  }

  /** Points by points. */
  double[][] inputMatrix() {
    return IntStream.range(0, points()).mapToObj(this::vanishingExceptAt).toArray(double[][]::new);
  }

  /** Points by kernel. */
  double[][] filterMatrix() {
    double[][] matrix = new double[points()][kernel];
    for (int point = 0; point < points(); point++) {
      double[] polynomial = vanishingExceptAt(point);
      double value = 0;
      for (int i = 0; i < points(); i++) {
        value += polynomial[i] * power(point, i, points());
      }
      for (int tap = 0; tap < kernel; tap++) {
        matrix[point][tap] = power(point, tap, kernel) / value;
      }
    }
    return matrix;
  }

  /** Tile by points. */
  double[][] outputMatrix() {
    double[][] matrix = new double[tile][points()];
    for (int output = 0; output < tile; output++) {
      for (int point = 0; point < points(); point++) {
        matrix[output][point] = power(point, output, tile);
      }
    }
    return matrix;
  }

  /** A polynomial's value at infinity is its leading coefficient. */
  private double power(int point, int exponent, int terms) {
    if (point == points() - 1) {
      return exponent == terms - 1 ? 1 : 0;
    }
    return Math.pow(FINITE_POINTS[point], exponent);
  }

  /** Coefficients, lowest first, of the monic polynomial with the other finite points as roots. */
  private double[] vanishingExceptAt(int point) {
    double[] coefficients = new double[points()];
    coefficients[0] = 1;
    for (int other = 0; other < points() - 1; other++) {
      for (int i = points() - 1; other != point && i >= 0; i--) {
        coefficients[i] =
            (i > 0 ? coefficients[i - 1] : 0) - FINITE_POINTS[other] * coefficients[i];
      }
    }
    return coefficients;
  }
}
