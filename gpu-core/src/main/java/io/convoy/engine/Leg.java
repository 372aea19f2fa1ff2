package io.convoy.engine;

import io.convoy.graph.Graph;
import io.convoy.graph.Pipeline;
import io.convoy.graph.RowFormat;
import io.convoy.graph.Stage;
import io.convoy.graph.image.ImageStep;
import io.convoy.graph.image.Recolour;
import java.util.ArrayList;
import java.util.List;

/** A pipeline as the engine runs it: each leg is a few launches over a whole batch. */
sealed interface Leg {
  /**
   * An image step.
   *
   * @param imagesOnly whether tensors pass by it, as they do by a graph's preprocessing
   */
  record Step(ImageStep step, boolean imagesOnly) implements Leg {
    boolean skips(RowFormat input) {
      return (imagesOnly && input instanceof RowFormat.OfTensor) || step.keeps(input);
    }
  }

  /** A graph's operators. The number tells it from the pipeline's other graphs. */
  record Operators(int number, Graph graph) implements Leg {}

  /** Images leave in the order of Spark's. */
  static List<Leg> of(Pipeline pipeline) {
    List<Leg> legs = new ArrayList<>();
    for (Stage stage : pipeline.stages()) {
      if (stage instanceof Graph graph) {
        graph.imageSteps().forEach(step -> legs.add(new Step(step, true)));
        legs.add(new Operators(legs.size(), graph));
      } else {
        legs.add(new Step((ImageStep) stage, false));
      }
    }
    legs.add(new Step(new Recolour(Recolour.Mode.BLUE_FIRST), true));
    return legs;
  }
}
