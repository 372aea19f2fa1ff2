package io.convoy.graph;

import io.convoy.graph.image.ImageStep;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * Graphs and image steps, one after another. What passes between them stays on the device.
 *
 * @param stages no pipelines, and no graph straight after another
 */
public record Pipeline(List<Stage> stages) implements Stage {
  /** Neighbouring graphs are joined, so that they are planned as one. */
  public static Pipeline of(List<? extends Stage> parts) {
    List<Stage> stages = new ArrayList<>();
    for (Stage part : parts) {
      for (Stage stage : part instanceof Pipeline inner ? inner.stages : List.of(part)) {
        int last = stages.size() - 1;
        if (stage instanceof Graph next && last >= 0 && stages.get(last) instanceof Graph graph) {
          stages.set(last, graph.then(next));
        } else {
          stages.add(stage);
        }
      }
    }
    return new Pipeline(List.copyOf(stages));
  }

  @Override
  public List<RowFormat> resultsOf(List<RowFormat> inputs) {
    List<RowFormat> formats = inputs;
    for (Stage stage : stages) {
      formats = stage.resultsOf(formats);
    }
    return formats;
  }

  @Override
  public Reading reading() {
    return stages.get(0).reading();
  }

  /**
   * How many lines above or below its own a line of the result can depend on, if that is bounded.
   */
  public OptionalInt reach() {
    List<OptionalInt> reaches =
        stages.stream()
            .map(stage -> stage instanceof ImageStep step ? step.reach() : OptionalInt.empty())
            .toList();
    return reaches.contains(OptionalInt.empty())
        ? OptionalInt.empty()
        : OptionalInt.of(reaches.stream().mapToInt(OptionalInt::getAsInt).sum());
  }
}
