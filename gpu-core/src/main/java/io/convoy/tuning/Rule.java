package io.convoy.tuning;

import static io.convoy.kernels.Ints.roundUp;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Channels;
import io.convoy.kernels.Storage;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.ops.Choice;
import io.convoy.ops.ConvProblem;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The choice for a convolution that no tuning table covers. */
final class Rule {
  private Rule() {}

  static Algorithm algorithm(ConvProblem problem, Target target) {
    Channels channels = problem.channels();
    if (problem.isPlanar() || (channels.groups() > 1 && problem.allows(Algorithm.DEPTHWISE))) {
      return Algorithm.DEPTHWISE;
    }
    // Tensor cores multiply faster than the transforms can move their data. A CPU's are fused.
    int narrowest = Math.min(channels.inputs(), channels.outputs());
    boolean wide =
        target.isCpu()
            ? narrowest >= 144 / problem.window().taps()
            : narrowest / channels.groups() >= 48;
    if (!target.hasTensorCores()
        && problem.allows(Algorithm.WINOGRAD)
        && wide
        && problem.outputPixels() >= 16) {
      return Algorithm.WINOGRAD;
    }
    boolean spreads =
        problem.window().transposed() && problem.y().stride() * problem.x().stride() > 1;
    return (problem.isPointwise() || spreads) && problem.allows(Algorithm.GEMM)
        ? Algorithm.GEMM
        : Algorithm.INDIRECT;
  }

  static Choice choice(Algorithm algorithm, ConvProblem problem, Target target) {
    Tile matrix = matrixTile(problem, target);
    int strip = problem.x().output() % 7 != 0 && problem.x().output() % 8 == 0 ? 8 : 7;
    Stream<Choice> preferred =
        switch (algorithm) {
          case DEPTHWISE ->
              Stream.of(
                      "patch:1x" + strip + "x16x1",
                      target.isCpu() ? "patch:1x" + strip + "x8x1" : "patch:4x2x4x128",
                      target.isCpu() ? "patch:1x1x8x64" : "patch:1x1x4x64",
                      planeTile(problem, target))
                  .map(patch -> Choice.of(algorithm, Tile.parse(patch)));
          case WINOGRAD -> Stream.of(4, 2).map(size -> new Choice(algorithm, size, matrix));
          default -> Stream.of(Choice.of(algorithm, matrix));
        };
    return preferred.filter(choice -> choice.serves(problem, target)).findFirst().orElseThrow();
  }

  /** For a rectified input on a CPU. Empty where multiplying the zeros is likely to be faster. */
  static Optional<Choice> skippingZeros(ConvProblem problem, Target target, Algorithm wanted) {
    Channels channels = problem.channels();
    Algorithm algorithm = problem.isPointwise() ? Algorithm.GEMM : Algorithm.INDIRECT;
    // The widest layers, which come last, have the most zeros. It takes those to beat Winograd on
    // AVX2, or even the plain product on AVX-512, whose loads cannot keep up with its multipliers.
    boolean wide = target == Target.WIDE_CPU;
    boolean late = channels.inputsPerGroup() >= 512;
    boolean applies =
        wanted == Algorithm.AUTO
            ? !problem.allows(Algorithm.WINOGRAD) || (late && !wide)
            : wanted == algorithm;
    boolean deep = wide ? late : channels.inputsPerGroup() >= 64;
    if (!applies || !deep || problem.window().transposed()) {
      return Optional.empty();
    }
    // It takes eight registers of sums to keep the multipliers busy. The least padding wins.
    int width = channels.outputsPerGroup();
    int columns =
        wide
            ? 128
            : Collections.min(List.of(64, 80, 96), Comparator.comparingInt(n -> roundUp(width, n)));
    return Optional.of(Choice.of(algorithm, new Tile.Sparse(96, columns)))
        .filter(choice -> width >= 0.75 * roundUp(width, columns))
        .filter(choice -> choice.serves(problem, target));
  }

  private static String planeTile(ConvProblem problem, Target target) {
    if (target.isCpu()) {
      return "plane:8x8x64";
    }
    boolean half = problem.input(target).storage() == Storage.FP16;
    return problem.width() % 8 != 0 ? "plane:8x4x128" : half ? "plane:8x8x128" : "plane:4x8x128";
  }

  private static Tile matrixTile(ConvProblem problem, Target target) {
    Channels channels = problem.channels();
    int width =
        channels.groups() > 1 ? Math.max(16, channels.outputsPerGroup()) : channels.outputs();
    return Tile.parse(
        switch (target) {
          case CPU -> width <= 8 ? "cpu:12x8x96" : "cpu:6x16x96";
          case WIDE_CPU ->
              width <= 8 ? "cpu:12x8x96" : width <= 16 ? "cpu:12x16x96" : "cpu:12x32x96";
          case PORTABLE_GPU -> width <= 32 ? "portable:128x16x4x4" : "portable:128x64x8x4";
          case AMPERE -> width <= 32 ? "tensor:128x32x4x2" : "tensor:128x64x4x2";
          case HOPPER ->
              width <= 32
                  ? "tensor:128x32x4x3"
                  : width <= 64 ? "tensor:64x64x4x3" : "tensor:64x128x4x3";
        });
  }
}
