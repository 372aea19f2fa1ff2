package io.convoy.graph;

import static io.convoy.tensor.Checks.require;

import io.convoy.kernels.ActivationFunction;
import java.io.Serializable;
import java.util.Locale;

/** A function applied to each output, with up to two parameters. */
public record Activation(ActivationFunction function, float a, float b) implements Serializable {
  private static final float INFINITY = Float.POSITIVE_INFINITY;

  public static final Activation IDENTITY = clip(-INFINITY, INFINITY);

  private static final String NAMES =
      "identity, linear:a,b, relu, relu6, bounded_relu:high, lu_bounded_relu:high,low, clip:low,high, leaky_relu[:a], elu[:a],"
          + " softplus, sigmoid, tanh[:a,b], abs, square, sqrt, hard_swish, gelu, swish[:a]";

  public Activation {
    require(!Float.isNaN(a) && !Float.isNaN(b), "Invalid activation: a parameter is NaN");
    require(
        function != ActivationFunction.CLIP || a <= b,
        "Invalid activation: the lower bound %s exceeds the upper bound %s",
        a,
        b);
  }

  public static Activation clip(float low, float high) {
    return new Activation(ActivationFunction.CLIP, low, high);
  }

  /** Reads a name with optional parameters, such as {@code relu} or {@code clip:-1,1}. */
  public static Activation parse(String text) {
    String[] parts = text.strip().toLowerCase(Locale.ROOT).split(":", 2);
    float[] p = parts.length == 1 ? new float[0] : parameters(text, parts[1]);
    return switch (parts[0].strip() + "/" + p.length) {
      case "identity/0", "none/0" -> IDENTITY;
      case "relu/0" -> clip(0, INFINITY);
      case "relu6/0" -> clip(0, 6);
      case "bounded_relu/1" -> clip(0, p[0]);
      case "lu_bounded_relu/2" -> clip(p[1], p[0]);
      case "clip/2" -> clip(p[0], p[1]);
      case "linear/2" -> of(ActivationFunction.LINEAR, p, 1);
      case "leaky_relu/0", "leaky_relu/1" -> of(ActivationFunction.LEAKY_RELU, p, 0.01f);
      case "elu/0", "elu/1" -> of(ActivationFunction.ELU, p, 1);
      case "softplus/0", "soft_relu/0" -> of(ActivationFunction.SOFTPLUS, p, 1);
      case "sigmoid/0", "logistic/0" -> of(ActivationFunction.SIGMOID, p, 1);
      case "tanh/0", "tanh/2" -> of(ActivationFunction.TANH, p, 1);
      case "abs/0" -> of(ActivationFunction.ABS, p, 1);
      case "square/0" -> of(ActivationFunction.SQUARE, p, 1);
      case "sqrt/0" -> of(ActivationFunction.SQRT, p, 1);
      case "hard_swish/0" -> of(ActivationFunction.HARD_SWISH, p, 1);
      case "gelu/0" -> of(ActivationFunction.GELU, p, 1);
      case "swish/0", "swish/1", "silu/0" -> of(ActivationFunction.SWISH, p, 1);
      default -> throw invalid(text);
    };
  }

  private static Activation of(ActivationFunction function, float[] parameters, float fallback) {
    return new Activation(
        function,
        parameters.length > 0 ? parameters[0] : fallback,
        parameters.length > 1 ? parameters[1] : fallback);
  }

  private static float[] parameters(String text, String list) {
    String[] numbers = list.split(",", -1);
    float[] values = new float[numbers.length];
    try {
      for (int i = 0; i < values.length; i++) {
        values[i] = Float.parseFloat(numbers[i].replace("infinity", "Infinity"));
      }
    } catch (NumberFormatException e) {
      throw invalid(text);
    }
    return values;
  }

  private static IllegalArgumentException invalid(String text) {
    return new IllegalArgumentException(
        "Invalid activation '" + text + "': expected one of " + NAMES);
  }
}
