package io.convoy.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.DoubleStream;

/** Random data, and comparisons of it. */
public final class Numbers {
  private Numbers() {}

  /** Zero-mean values that are exact in float32. */
  public static double[] gaussian(Random random, int count) {
    return DoubleStream.generate(() -> (float) random.nextGaussian()).limit(count).toArray();
  }

  public static double[] integers(Random random, int count, int least, int most) {
    return random.ints(count, least, most + 1).asDoubleStream().toArray();
  }

  public static Tensor tensor(double[] values, int... shape) {
    return Tensor.generate(Shape.of(shape), i -> values[i]);
  }

  public static double[] relu(double[] values) {
    return Arrays.stream(values).map(value -> Math.max(value, 0)).toArray();
  }

  /** Relative L2 error; infinite if anything is NaN. */
  public static double error(double[] actual, double[] expected) {
    assertThat(actual.length).isEqualTo(expected.length);
    double difference = 0;
    double norm = 0;
    for (int i = 0; i < expected.length; i++) {
      difference += (actual[i] - expected[i]) * (actual[i] - expected[i]);
      norm += expected[i] * expected[i];
    }
    if (Double.isNaN(difference)) {
      return Double.POSITIVE_INFINITY;
    }
    return difference == 0 ? 0 : Math.sqrt(difference / norm);
  }
}
