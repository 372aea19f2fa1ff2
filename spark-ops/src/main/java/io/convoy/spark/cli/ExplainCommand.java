package io.convoy.spark.cli;

import io.convoy.runtime.Context;
import io.convoy.runtime.Queue;
import io.convoy.tuning.Chooser;
import io.convoy.tuning.LayerSpec;
import io.convoy.tuning.Trial;
import io.convoy.tuning.TuningFile;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;

@CommandLine.Command(
    name = "explain",
    description =
        "Shows each layer's algorithm, the reason for it, its workspace and its measured time.")
final class ExplainCommand extends LayerCommand {
  @CommandLine.Option(names = "--tuning", description = "A file from `convoy tune`.")
  List<Path> tuning = new ArrayList<>();

  @Override
  void run(PrintWriter out) {
    List<LayerSpec> layers = layers();
    List<TuningFile> files = tuning.stream().map(LayerCommand::readTuning).toList();
    try (Context context = openContext();
        Queue queue = context.newQueue()) {
      Chooser chooser = new Chooser(context, files);
      int rows = rows(context);
      out.printf("%s, batch %d%n", context.device(), rows);
      for (LayerSpec layer : layers) {
        Chooser.Decision decision = chooser.choose(layer.problem(), layer.conv().algorithm());
        try (Trial trial = new Trial(queue, layer, rows)) {
          Trial.Result result = trial.run(decision.choice(), 0.01);
          out.printf(
              Locale.ROOT,
              "%s%n  %s (%s)%n  workspace %.1f MiB, %.3f ms, %.0f GFLOP/s%s%n",
              layer.text(),
              decision.choice(),
              decision.reason(),
              result.workspaceBytes() / 0x1p20,
              1e3 * result.seconds(),
              layer.problem().flops() * rows / result.seconds() / 1e9,
              result.correct() ? "" : ", WRONG RESULT");
        }
      }
    }
  }
}
