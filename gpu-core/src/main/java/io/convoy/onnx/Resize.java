package io.convoy.onnx;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.node.Node;
import io.convoy.graph.node.Nodes;
import io.convoy.graph.node.Sampling;
import io.convoy.image.Interpolation;
import io.convoy.kernels.Elementwise;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * One axis of a Resize or an Upsample.
 *
 * @param exactOutput the input's extent times the scale, which need not be whole
 * @param from the start of the region of interest, as a share of the axis; likewise {@code to}
 */
record Resize(
    Use use, int axis, int input, int output, double exactOutput, double from, double to) {
  static Node lower(Use use) {
    Node x = use.x();
    boolean old = use.opset() < 11;
    List<Integer> axes =
        use.integers("axes", -1).orElse(Nodes.axes(0, x.rank())).stream()
            .map(axis -> Use.axisOf(axis, x.rank()))
            .toList();
    Optional<List<Integer>> sizes = use.integers("", 3);
    List<Double> scales =
        sizes.isPresent() ? List.of() : use.numbers("scales", old ? 1 : 2).orElseThrow();
    List<Double> region =
        transformation(use).equals("tf_crop_and_resize")
            ? use.numbers("", 1).orElse(List.of())
            : List.of();
    String policy = use.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller");
    List<Sampling> samplings = new ArrayList<>();
    for (int i = 0; i < axes.size(); i++) {
      int input = x.shape().extent(axes.get(i));
      double exact = sizes.isEmpty() ? (float) (scales.get(i) * input) : sizes.get().get(i);
      if (sizes.isPresent() && !policy.equals("stretch")) {
        DoubleStream ratios =
            IntStream.range(0, axes.size())
                .mapToDouble(j -> (double) sizes.get().get(j) / x.shape().extent(axes.get(j)));
        exact = input * (policy.equals("not_larger") ? ratios.min() : ratios.max()).orElseThrow();
      }
      Resize resize =
          new Resize(
              use,
              axes.get(i),
              input,
              (int) (sizes.isEmpty() ? exact : exact + 0.5),
              exact,
              region.isEmpty() ? 0 : region.get(i),
              region.isEmpty() ? 1 : region.get(axes.size() + i));
      if (exact != input || resize.from != 0 || resize.to != 1) {
        require(
            exact >= 0.5 && Math.abs(resize.from) + Math.abs(resize.to) < 1e6,
            "its scales, sizes or region are out of range");
        use.allow(use.flag("antialias") ? 4 * (exact + input) : 2 * exact);
        samplings.add(Sampling.of(resize.axis, resize.output, resize::taps));
      }
    }
    return Nodes.resample(
        x, samplings, Elementwise.ADD, (float) use.number("extrapolation_value", 0));
  }

  private static String transformation(Use use) {
    return use.opset() < 11
        ? "asymmetric"
        : use.choice(
            "coordinate_transformation_mode",
            "half_pixel",
            "half_pixel_symmetric",
            "pytorch_half_pixel",
            "align_corners",
            "asymmetric",
            "tf_half_pixel_for_nn",
            "tf_crop_and_resize");
  }

  /** Where an output position falls in the input. */
  private double source(int position) {
    double centred = (position + 0.5) * input / exactOutput - 0.5;
    return switch (transformation(use)) {
      case "half_pixel_symmetric" -> centred + input / 2.0 * (1 - output / exactOutput);
      case "pytorch_half_pixel" -> output > 1 ? centred : 0;
      case "asymmetric" -> (double) position * input / exactOutput;
      case "tf_half_pixel_for_nn" -> centred + 0.5;
      case "align_corners" -> exactOutput == 1 ? 0 : position * (input - 1.0) / (exactOutput - 1);
      case "tf_crop_and_resize" ->
          (input - 1)
              * (exactOutput == 1
                  ? (from + to) / 2
                  : from + position * (to - from) / (exactOutput - 1));
      default -> centred;
    };
  }

  private List<Sampling.Tap> taps(int position) {
    double source = source(position);
    if (transformation(use).equals("tf_crop_and_resize") && (source < 0 || source > input - 1)) {
      return List.of();
    }
    String mode = use.choice("mode", "nearest", "linear", "cubic");
    if (mode.equals("nearest")) {
      return List.of(new Sampling.Tap(inside(nearest(source)), 1));
    }
    double narrowing = use.flag("antialias") ? Math.min(1, exactOutput / input) : 1;
    double reach = (mode.equals("linear") ? 1 : 2) / narrowing;
    List<Sampling.Tap> taps = new ArrayList<>();
    for (int at = (int) Math.ceil(source - reach); at <= source + reach; at++) {
      double distance = Math.abs(at - source) * narrowing;
      double weight =
          mode.equals("linear")
              ? Math.max(0, 1 - distance)
              : Interpolation.cubic(distance, use.number("cubic_coeff_a", -0.75));
      if (weight != 0 && (inside(at) == at || !use.flag("exclude_outside"))) {
        taps.add(new Sampling.Tap(inside(at), weight));
      }
    }
    double total = taps.stream().mapToDouble(Sampling.Tap::weight).sum();
    return taps.stream().map(tap -> new Sampling.Tap(tap.index(), tap.weight() / total)).toList();
  }

  private int nearest(double source) {
    String older = exactOutput < input ? "ceil" : "floor";
    return (int)
        switch (use.opset() < 11
            ? older
            : use.choice(
                "nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")) {
          case "floor" -> Math.floor(source);
          case "ceil" -> Math.ceil(source);
          case "round_prefer_ceil" -> Math.floor(source + 0.5);
          default -> Math.ceil(source - 0.5);
        };
  }

  private int inside(int at) {
    return Math.max(0, Math.min(input - 1, at));
  }
}
