package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;

import io.convoy.options.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(
    name = "predict",
    description = "Runs an ONNX model over a folder of photos, and writes Parquet or JSON lines.")
final class PredictCommand extends Command {
  @CommandLine.Option(names = "--model", required = true, description = "An ONNX file.")
  String model = "";

  @CommandLine.Option(
      names = "--input",
      required = true,
      description = "A folder of photos, which every executor must be able to read.")
  String input = "";

  @CommandLine.Option(
      names = "--output",
      required = true,
      description = "The folder to write, with the columns path and prediction.")
  String output = "";

  @CommandLine.Option(names = "--format", description = "parquet (the default) or json.")
  String format = "parquet";

  @CommandLine.Option(
      names = "--overwrite",
      description = "Replaces the results of an earlier run.")
  boolean overwrite;

  @CommandLine.Option(
      names = "--preprocess",
      description = "imagenet, none, JSON, or a timm or Hugging Face config file.")
  @Nullable String preprocess;

  @CommandLine.Option(
      names = "--option",
      description =
          "Any other option of predict, such as precision=fp16, output=NAME, pool=avg or on_error=null.")
  Map<String, String> options = new TreeMap<>();

  @CommandLine.Option(
      names = "--top-k",
      description = "Writes only this many of the highest scores.")
  @Nullable Integer topK;

  @CommandLine.Option(
      names = "--activation",
      description = "For --top-k: none (the default), softmax or sigmoid.")
  String activation = "none";

  @CommandLine.Option(
      names = "--labels",
      description = "For --top-k: a UTF-8 file with one label on each line.")
  @Nullable Path labels;

  @Override
  void run(PrintWriter out) throws IOException, InterruptedException {
    require(
        List.of("parquet", "json").contains(format),
        "Invalid --format '%s': expected parquet or json",
        format);
    require(
        topK != null || (labels == null && activation.equals("none")),
        "Missing --top-k: --labels and --activation apply to it");
    if (preprocess != null) {
      options.put("preprocess", preprocess);
    }
    PredictJob.Ranking ranking =
        topK == null
            ? null
            : new PredictJob.Ranking(
                topK,
                Map.of(
                    "activation",
                    activation,
                    "labels",
                    Json.of(labels == null ? List.of() : readLabels(labels))));
    try (PredictJob job = new PredictJob(device)) {
      long start = System.nanoTime();
      PredictJob.Outcome outcome =
          job.run(
              input,
              model,
              options,
              ranking,
              new PredictJob.Destination(output, format, overwrite));
      double seconds = (System.nanoTime() - start) * 1e-9;
      out.printf(
          Locale.ROOT,
          "Wrote %d rows, %d of them null, to %s in %.1f s: %.1f images/s%n",
          outcome.rows(),
          outcome.nulls(),
          output,
          seconds,
          outcome.rows() / seconds);
    }
  }

  /** A blank line inside the list is a label too: dropping it would shift the rest. */
  private static List<String> readLabels(Path file) {
    try {
      List<String> lines =
          Files.readString(file)
              .replace("\uFEFF", "")
              .stripTrailing()
              .lines()
              .map(String::strip)
              .toList();
      require(!lines.isEmpty(), "Invalid --labels: %s is empty", file);
      return lines;
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "Cannot read the labels " + file + " as UTF-8 text: " + e, e);
    }
  }
}
