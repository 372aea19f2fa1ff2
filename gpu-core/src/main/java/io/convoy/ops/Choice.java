package io.convoy.ops;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Algorithm;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;

/**
 * How to run a convolution.
 *
 * @param winogradTile outputs along each axis of a Winograd tile; 0 for the other algorithms
 */
public record Choice(Algorithm algorithm, int winogradTile, Tile tile) {
  public Choice {
    require(algorithm != Algorithm.AUTO, "Invalid choice: it must name an algorithm");
    require(
        algorithm == Algorithm.WINOGRAD
            ? winogradTile == 2 || winogradTile == 4
            : winogradTile == 0,
        "Invalid choice: winograd, and nothing else, takes a tile of 2 or 4");
    require(
        tile instanceof Tile.Matrix != (algorithm == Algorithm.DEPTHWISE),
        "Invalid choice: %s cannot use the tile %s",
        algorithm,
        tile.text());
  }

  public static Choice of(Algorithm algorithm, Tile tile) {
    return new Choice(algorithm, 0, tile);
  }

  /** Whether this choice computes the problem on the target, within its precision's tolerance. */
  public boolean serves(ConvProblem problem, Target target) {
    return problem.allows(algorithm)
        && tile.runsOn(target)
        && (!(tile instanceof Tile.TensorCore tensor && tensor.halo())
            || (algorithm == Algorithm.INDIRECT && Indirect.fitsHalo(problem, tensor)))
        // The search for zeros reads eight lanes at a time, and Winograd's transform leaves none.
        && (!(tile instanceof Tile.Sparse)
            || (problem.input(target).pitch() >= 8 && algorithm != Algorithm.WINOGRAD))
        && switch (algorithm) {
          case WINOGRAD -> WinogradTiling.of(problem, target, winogradTile).exists();
          case DEPTHWISE ->
              tile instanceof Tile.Patch patch
                  ? !problem.isPlanar() && Depthwise.serves(patch, problem, target)
                  : problem.isPlanar();
          default -> true;
        };
  }

  /** The algorithm, with the Winograd tile if there is one: {@code winograd4}. */
  public String method() {
    return algorithm + (winogradTile > 0 ? Integer.toString(winogradTile) : "");
  }

  @Override
  public String toString() {
    return method() + " " + tile.text();
  }
}
