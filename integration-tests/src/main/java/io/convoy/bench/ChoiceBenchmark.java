package io.convoy.bench;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import io.convoy.graph.Algorithm;
import io.convoy.ops.Choice;
import io.convoy.runtime.Context;
import io.convoy.runtime.Queue;
import io.convoy.tuning.Chooser;
import io.convoy.tuning.LayerSpec;
import io.convoy.tuning.Trial;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * How close {@code auto} comes to the best forced algorithm, on random layers that no table holds.
 */
record ChoiceBenchmark(Queue queue) {
  private static final int BATCH = 64;
  private static final int LAYERS = 24;
  private static final int[] CHANNELS = {3, 12, 20, 40, 56, 80, 112, 176, 208, 320, 448};
  private static final String[] KERNELS = {"3x3", "3x3", "3x3", "1x1", "1x1", "5x5", "1x7", "3x1"};

  void run() {
    Context context = queue.context();
    Chooser chooser = new Chooser(context, List.of());
    System.out.printf(
        "%s, batch %d: time of auto over that of the best forced algorithm%n",
        context.device(), BATCH);
    for (String precision : context.device().isGpu() ? List.of("fp32", "fp16") : List.of("fp32")) {
      Random random = new Random(2);
      List<Double> ratios =
          Stream.generate(() -> draw(random, precision))
              .limit(LAYERS)
              .map(layer -> ratio(chooser, layer))
              .toList();
      System.out.printf(
          Locale.ROOT,
          "%s: geometric mean %.3f, worst %.2f%n",
          precision,
          Benchmarks.geometricMean(ratios),
          Collections.max(ratios));
    }
  }

  private double ratio(Chooser chooser, LayerSpec layer) {
    Map<Choice, Double> seconds = new HashMap<>();
    try (Trial trial = new Trial(queue, layer, BATCH)) {
      Arrays.stream(Algorithm.values())
          .filter(layer.problem()::allows)
          .map(algorithm -> chooser.choose(layer.problem(), algorithm).choice())
          .distinct()
          .map(choice -> trial.run(choice, queue.context().device().isGpu() ? 0.002 : 0.02))
          .forEach(result -> {
            require(
                result.correct(), "%s gave a wrong result on %s", result.choice(), layer.text());
            seconds.put(result.choice(), result.seconds());
          });
    }
    Choice auto = chooser.choose(layer.problem(), Algorithm.AUTO).choice();
    Map.Entry<Choice, Double> best =
        Collections.min(seconds.entrySet(), Map.Entry.comparingByValue());
    double ratio = requireNonNull(seconds.get(auto)) / best.getValue();
    if (ratio > 1.05) {
      System.out.printf(
          Locale.ROOT, "  %.2f %s: %s, not %s%n", ratio, layer.text(), auto, best.getKey());
    }
    return ratio;
  }

  private static LayerSpec draw(Random random, String precision) {
    int inputs = CHANNELS[random.nextInt(CHANNELS.length)];
    boolean depthwise = random.nextInt(6) == 0;
    int outputs = depthwise ? inputs : CHANNELS[1 + random.nextInt(CHANNELS.length - 1)];
    int size = (int) ((150 + random.nextInt(150)) / Math.sqrt(Math.max(inputs, outputs)));
    return LayerSpec.parse(
        String.format(
            Locale.ROOT,
            "input=%dx%dx%d weights=%dx%dx%s groups=%d stride=%d padding=same precision=%s",
            inputs,
            size,
            size + 3,
            outputs,
            depthwise ? 1 : inputs,
            KERNELS[random.nextInt(KERNELS.length)],
            depthwise ? inputs : 1,
            random.nextInt(5) == 0 ? 2 : 1,
            precision));
  }
}
