package io.convoy.tuning;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Channels;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.ops.Choice;
import io.convoy.ops.ConvProblem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The choices worth measuring. The lists are short, because each tile is a program to compile. */
public final class Candidates {
  private static final List<Tile> CPU = tiles("cpu:6x16x96 cpu:12x8x96");
  private static final List<Tile> WIDE_CPU =
      tiles("cpu:6x64x96 cpu:12x32x96 cpu:12x16x96 cpu:12x8x96");
  private static final List<Tile> SPARSE =
      tiles("sparse:96x64 sparse:96x80 sparse:96x96 sparse:96x128");
  private static final List<Tile> PORTABLE =
      tiles("portable:128x128x8x8 portable:128x64x8x4 portable:64x64x4x4 portable:128x16x4x4");
  private static final List<Tile> AMPERE =
      tiles("tensor:128x64x4x2 tensor:64x64x4x3 tensor:64x128x4x2 tensor:128x32x4x2");
  private static final List<Tile> HOPPER =
      tiles(
          """
          tensor:64x256x4x2 tensor:128x256x8x4 tensor:64x128x4x3 tensor:64x128x4x4
          tensor:64x128x4x2 tensor:128x128x8x3 tensor:128x128x4x3 tensor:64x64x4x2
          tensor:64x64x4x3 tensor:128x64x4x3 tensor:128x32x4x3 tensor:64x32x4x3
          halo:128x128x4x3x2 halo:64x128x4x3x3 halo:128x64x4x3x3
          halo:128x128x8x3x2 halo:128x64x8x3x2 halo:64x64x4x3x4 halo:128x32x4x3x4
          """);
  private static final List<Tile> CPU_PATCHES =
      tiles(
          "patch:1x1x8x64 patch:1x7x8x1 patch:1x8x8x1 patch:1x7x16x1 patch:1x8x16x1 plane:4x8x64 plane:8x8x64");
  private static final List<Tile> GPU_PATCHES =
      tiles(
          """
          patch:1x1x4x64 patch:1x1x8x64 patch:4x1x4x128 patch:2x2x4x128 patch:4x2x4x128
          patch:7x2x4x128 patch:4x4x4x128 patch:1x7x4x128 patch:2x7x4x128 patch:2x4x4x128
          plane:4x4x128 plane:8x4x128 plane:4x8x128 plane:8x8x128
          """);

  private Candidates() {}

  /** Every choice that serves the problem, less those that are plainly wasteful. */
  public static List<Choice> of(ConvProblem problem, Target target) {
    List<Choice> choices = new ArrayList<>();
    for (Tile tile : target.isCpu() ? CPU_PATCHES : GPU_PATCHES) {
      choices.add(Choice.of(Algorithm.DEPTHWISE, tile));
    }
    if (problem.channels().groups() >= 32 && problem.allows(Algorithm.DEPTHWISE)) {
      return serving(choices, problem, target); // A matrix product would be nearly all zeros.
    }
    List<Tile> tiles = new ArrayList<>(fitting(matrixTiles(target), problem));
    if (problem.rectified()) {
      SPARSE.stream()
          .filter(tile -> columns(tile) < 2 * problem.channels().outputsPerGroup())
          .forEach(tiles::add);
    }
    for (Tile tile : tiles) {
      choices.add(Choice.of(Algorithm.GEMM, tile));
      if (!problem.isPointwise() || !problem.allows(Algorithm.GEMM)) {
        choices.add(Choice.of(Algorithm.INDIRECT, tile));
      }
      choices.add(new Choice(Algorithm.WINOGRAD, 4, tile));
      choices.add(new Choice(Algorithm.WINOGRAD, 2, tile));
    }
    return serving(choices, problem, target);
  }

  private static List<Choice> serving(List<Choice> choices, ConvProblem problem, Target target) {
    return choices.stream().filter(choice -> choice.serves(problem, target)).toList();
  }

  private static List<Tile> matrixTiles(Target target) {
    return switch (target) {
      case CPU -> CPU;
      case WIDE_CPU -> WIDE_CPU;
      case PORTABLE_GPU -> PORTABLE;
      case AMPERE -> AMPERE;
      case HOPPER -> HOPPER;
    };
  }

  /** Drops tiles that would be half empty or more, and very narrow ones for wide layers. */
  private static List<Tile> fitting(List<Tile> tiles, ConvProblem problem) {
    Channels channels = problem.channels();
    int width =
        channels.groups() > 1 ? Math.max(32, channels.outputsPerGroup()) : channels.outputs();
    int narrowest = tiles.stream().mapToInt(Candidates::columns).min().orElseThrow();
    return tiles.stream()
        .filter(
            tile -> columns(tile) == narrowest ? width < 4 * narrowest : columns(tile) < 2 * width)
        .toList();
  }

  private static int columns(Tile tile) {
    return ((Tile.Matrix) tile).n();
  }

  private static List<Tile> tiles(String names) {
    return Arrays.stream(names.strip().split("\\s+")).map(Tile::parse).toList();
  }
}
