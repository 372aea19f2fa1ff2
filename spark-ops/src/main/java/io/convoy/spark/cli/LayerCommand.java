package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;

import io.convoy.runtime.Context;
import io.convoy.tuning.LayerSpec;
import io.convoy.tuning.TuningFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** A command that works on a list of convolutions. */
abstract class LayerCommand extends Command {
  @CommandLine.Option(
      names = "--layer",
      description =
          "A layer, such as 'input=64x56x56 weights=64x64x3x3 padding=1', with any option of conv2d. May be repeated. Without it, common layers are used.")
  List<String> layerTexts = new ArrayList<>();

  @CommandLine.Option(
      names = "--precision",
      split = ",",
      description =
          "For layers that name none: fp32 (the default), tf32, fp16 or int8, or a list of them.")
  List<String> precisions = new ArrayList<>();

  @CommandLine.Option(
      names = "--batch",
      description = "Rows to time at once (default: 64 on a GPU, 8 on a CPU).")
  @Nullable Integer batch;

  List<LayerSpec> layers() {
    List<String> texts = layerTexts.isEmpty() ? LayerSpec.common() : layerTexts;
    return (precisions.isEmpty() ? List.of("fp32") : precisions)
        .stream()
            .flatMap(
                precision ->
                    texts.stream()
                        .map(
                            text ->
                                text.contains("precision=")
                                    ? text
                                    : text + " precision=" + precision))
            .distinct()
            .map(LayerSpec::parse)
            .toList();
  }

  int rows(Context context) {
    int rows = batch != null ? batch : context.device().isGpu() ? 64 : 8;
    require(rows >= 1 && rows <= 32768, "Invalid --batch %s: it must be from 1 to 32768", rows);
    return rows;
  }

  static TuningFile readTuning(Path file) {
    try {
      return TuningFile.parse(Files.readString(file), file.toString());
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "Cannot read the tuning file " + file + " as UTF-8 text: " + e, e);
    }
  }
}
