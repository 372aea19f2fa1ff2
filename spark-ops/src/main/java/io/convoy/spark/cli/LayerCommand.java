package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Precision;
import io.convoy.onnx.Network;
import io.convoy.onnx.OnnxModel;
import io.convoy.runtime.Context;
import io.convoy.spark.executor.HadoopFiles;
import io.convoy.tensor.Shape;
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

  @CommandLine.Option(names = "--model", description = "An ONNX file, whose layers are used.")
  @Nullable Path model;

  @CommandLine.Option(
      names = "--shape",
      split = "x",
      description = "One input row of --model, such as 3x224x224, where the model leaves it open.")
  List<Integer> shape = new ArrayList<>();

  List<LayerSpec> layers() {
    List<String> texts = new ArrayList<>(layerTexts);
    texts.addAll(
        model != null ? layersOf(model) : texts.isEmpty() ? LayerSpec.common() : List.of());
    return (precisions.isEmpty() ? List.of("fp32") : precisions)
        .stream()
            .flatMap(precision ->
                texts.stream()
                    .map(text ->
                        text.contains("precision=") ? text : text + " precision=" + precision))
            .distinct()
            .map(LayerSpec::parse)
            .toList();
  }

  int rows(Context context) {
    int rows = batch != null ? batch : context.device().isGpu() ? 64 : 8;
    require(rows >= 1 && rows <= 32768, "Invalid --batch %s: it must be from 1 to 32768", rows);
    return rows;
  }

  private List<String> layersOf(Path file) {
    HadoopFiles files = HadoopFiles.local();
    OnnxModel onnx =
        OnnxModel.read(
            files.read(file.toString()), name -> files.readBeside(file.toString(), name));
    require(
        onnx.inputs().size() == 1,
        "Cannot list the layers of a model with %s inputs: give them with --layer",
        onnx.inputs().size());
    Shape declared = onnx.inputs().get(0).shape();
    Shape row =
        shape.isEmpty() && declared != null && declared.rank() > 0
            ? declared.from(1)
            : new Shape(shape);
    require(row.rank() > 0 && row.isKnown(), "Missing --shape: the model's input is %s", row);
    return LayerSpec.of(new Network(onnx.cutAt(onnx.outputNames()), Precision.FP32), row);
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
