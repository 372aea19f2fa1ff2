package io.convoy.tuning;

import io.convoy.kernels.Target;
import io.convoy.ops.Choice;
import io.convoy.ops.Convolution;
import io.convoy.runtime.DeviceException;
import io.convoy.runtime.Queue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the fastest correct choice for a convolution by trying them all. */
public final class Tuner {
  private static final Logger LOG = LoggerFactory.getLogger(Tuner.class);

  private Tuner() {}

  /** Starts compiling every candidate's programs, side by side, ahead of {@link #rank}. */
  public static void compile(Queue queue, List<LayerSpec> layers) {
    for (LayerSpec layer : layers) {
      for (Choice choice : Candidates.of(layer.problem(), queue.context().target())) {
        Convolution.configure(queue, layer.conv(), layer.type(), choice).close();
      }
    }
  }

  /** The candidates that compute the right result, fastest first. */
  public static List<Trial.Result> rank(Queue queue, LayerSpec layer, int rows) {
    try (Trial trial = new Trial(queue, layer, rows)) {
      Target target = queue.context().target();
      List<Choice> candidates = Candidates.of(trial.problem(), target);
      return rank(candidates, choice -> trial.run(choice, target.isCpu() ? 0.02 : 0.001));
    }
  }

  static List<Trial.Result> rank(List<Choice> candidates, Function<Choice, Trial.Result> measure) {
    List<Trial.Result> results = new ArrayList<>();
    for (Choice choice : candidates) {
      try {
        Trial.Result result = measure.apply(choice);
        if (result.correct()) {
          results.add(result);
        } else {
          LOG.warn("Rejected {}: its result is wrong", choice);
        }
      } catch (DeviceException e) {
        LOG.warn("Rejected {}: {}", choice, e.getMessage());
      }
    }
    results.sort(Comparator.comparingDouble(Trial.Result::seconds));
    return results;
  }
}
