package io.convoy.tuning;

import io.convoy.graph.Algorithm;
import io.convoy.kernels.Target;
import io.convoy.ops.Choice;
import io.convoy.ops.ConvProblem;
import io.convoy.runtime.Context;
import io.convoy.runtime.Device;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Picks how each convolution runs: from the user's tuning file, else the shipped table for the
 * device's family, else a rule. The choice never depends on the size of a batch, so neither does a
 * row's result.
 */
public final class Chooser {
  private static final Map<Target, String> SHIPPED =
      Map.of(Target.HOPPER, "h100.json", Target.CPU, "avx2.json", Target.WIDE_CPU, "avx512.json");
  private static final double FARTHEST_USEFUL_LAYER = 3;

  /** A choice, and the reason for it in a few words. */
  public record Decision(Choice choice, String reason) {}

  private record Table(TuningFile file, String name) {}

  private final Target target;
  private final List<Table> tables = new ArrayList<>();

  /**
   * Files that were tuned for other hardware are passed over, so that one list serves a mixed
   * cluster.
   */
  public Chooser(Context context, List<TuningFile> userFiles) {
    target = context.target();
    Device device = context.device();
    userFiles.stream()
        .filter(file -> file.target() == target && file.device().equals(device.name()))
        .forEach(file -> tables.add(new Table(file, "your tuning file")));
    shippedFor(target)
        .ifPresent(file -> tables.add(new Table(file, "the table for " + file.device())));
  }

  /** Keeps to {@code wanted} unless that is {@link Algorithm#AUTO}. */
  public Decision choose(ConvProblem problem, Algorithm wanted) {
    String forced = wanted == Algorithm.AUTO ? "" : "forced; tile ";
    LayerKey key = LayerKey.of(problem, target);
    for (Table table : tables) {
      Optional<Map.Entry<LayerKey, Choice>> nearest =
          table.file().choices().entrySet().stream()
              .filter(entry -> entry.getKey().distanceTo(key) <= FARTHEST_USEFUL_LAYER)
              .filter(entry -> wanted == Algorithm.AUTO || entry.getValue().algorithm() == wanted)
              .filter(entry -> entry.getValue().serves(problem, target))
              .min(
                  Comparator.comparingDouble(
                      entry -> entry.getKey().equals(key) ? -1 : entry.getKey().distanceTo(key)));
      if (nearest.isPresent()) {
        String layer = nearest.get().getKey().equals(key) ? "this layer" : "a similar layer";
        return new Decision(
            nearest.get().getValue(), forced + "fastest for " + layer + " in " + table.name());
      }
    }
    if (key.rectified()) {
      return Rule.skippingZeros(problem, target, wanted)
          .map(choice -> new Decision(choice, forced + "to skip the zeros that a ReLU leaves"))
          .orElseGet(() -> choose(problem.withRectified(false), wanted));
    }
    Algorithm algorithm = wanted == Algorithm.AUTO ? Rule.algorithm(problem, target) : wanted;
    return new Decision(Rule.choice(algorithm, problem, target), forced + "by the general rule");
  }

  static Optional<TuningFile> shippedFor(Target target) {
    return Optional.ofNullable(SHIPPED.get(target))
        .map(name -> TuningFile.parse(Resources.text(name), name));
  }
}
