package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;

import io.convoy.runtime.Context;
import io.convoy.runtime.Queue;
import io.convoy.spark.executor.Settings;
import io.convoy.tuning.LayerSpec;
import io.convoy.tuning.Trial;
import io.convoy.tuning.Tuner;
import io.convoy.tuning.TuningFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;

@CommandLine.Command(
    name = "tune",
    description =
        "Finds the fastest correct way to run each layer on this device, and writes a tuning file.")
final class TuneCommand extends LayerCommand {
  @CommandLine.Option(
      names = "--output",
      description = "The file to write, or to add to (default: ${DEFAULT-VALUE}).")
  Path output = Path.of("convoy-tuning.json");

  @Override
  void run(PrintWriter out) throws IOException {
    List<LayerSpec> layers = layers();
    try (Context context = openContext();
        Queue queue = context.newQueue()) {
      TuningFile file = Files.exists(output) ? readTuning(output) : TuningFile.of(context);
      require(
          file.device().equals(context.device().name()),
          "Cannot add to %s: it was tuned on %s, not on %s. Choose another --output",
          output,
          file.device(),
          context.device());
      int rows = rows(context);
      out.printf("%s, batch %d%n", context.device(), rows);
      Tuner.compile(queue, layers);
      for (LayerSpec layer : layers) {
        List<Trial.Result> ranked = Tuner.rank(queue, layer, rows);
        require(
            !ranked.isEmpty(),
            "Cannot tune '%s': no candidate gave the right result on %s",
            layer.text(),
            context.device());
        Trial.Result best = ranked.get(0);
        out.printf(
            Locale.ROOT,
            "%s: %s, %.3f ms, best of %d%n",
            layer.text(),
            best.choice(),
            1e3 * best.seconds(),
            ranked.size());
        file = file.with(layer.problem(), best.choice());
        save(file);
      }
      out.printf(
          "Wrote %s. To use it, set %s=%s%n",
          output, Settings.TUNING_FILES, output.toAbsolutePath());
    }
  }

  /** After each layer and atomically, so that an interrupted search keeps what it found. */
  private void save(TuningFile file) throws IOException {
    Files.createDirectories(output.toAbsolutePath().getParent());
    Path draft =
        Files.writeString(output.resolveSibling(output.getFileName() + ".draft"), file.toJson());
    Files.move(draft, output, StandardCopyOption.ATOMIC_MOVE);
  }
}
