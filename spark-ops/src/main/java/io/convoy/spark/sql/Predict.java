package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Embedding;
import io.convoy.graph.Graph;
import io.convoy.graph.Op;
import io.convoy.graph.Precision;
import io.convoy.image.Preprocessing;
import io.convoy.onnx.Network;
import io.convoy.onnx.OnnxModel;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.options.PreprocessOption;
import io.convoy.spark.plan.ConvoyCall;
import io.convoy.spark.rows.Input;
import io.convoy.spark.rows.SeveralInputs;
import io.convoy.spark.rows.SeveralOutputs;
import io.convoy.spark.rows.Single;
import io.convoy.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Makes the graph for {@code predict}. */
final class Predict {
  /** How the Java builder passes its layers. */
  private static final DataType LAYERS =
      DataTypes.createArrayType(
          new StructType()
              .add("function", DataTypes.StringType)
              .add("weights", Constants.PACKED_WEIGHTS)
              .add("options", DataTypes.createMapType(DataTypes.StringType, DataTypes.StringType)));

  private enum Pool {
    NONE,
    AVG
  }

  private enum Normalize {
    NONE,
    L2
  }

  private Predict() {}

  static ConvoyCall bind(Call call, Expression model, Options options) {
    Optional<String> preprocess = options.text("preprocess");
    Optional<Precision> precision = options.choice("precision", List.of(Precision.values()));
    Optional<List<String>> cut = options.strings("output");
    boolean pooled = options.choice("pool", Pool.NONE) == Pool.AVG;
    boolean normalized = options.choice("normalize", Normalize.NONE) == Normalize.L2;
    options.rejectUnknown();

    List<Op> ops = new ArrayList<>();
    OnnxModel onnx = model.dataType().sameType(LAYERS) ? null : call.constants().onnx(model);
    List<String> names = onnx == null ? List.of() : cut.orElse(onnx.outputNames());
    if (onnx == null) {
      require(cut.isEmpty(), "Invalid output: only an ONNX model has named tensors");
      ArrayData layers = (ArrayData) Constants.value(model, "model");
      IntStream.range(0, layers.numElements())
          .forEach(i ->
              ops.add(
                  layer(
                      call.constants(),
                      layers.getStruct(i, 3),
                      precision.orElse(Precision.FP32),
                      i + 1)));
    } else {
      ops.add(
          new Network(
              onnx.cutAt(names),
              precision.orElse(onnx.isHalf() ? Precision.FP16 : Precision.FP32)));
    }
    if (pooled || normalized) {
      ops.add(new Embedding(pooled, normalized, new Graph(null, ops).imageLayout()));
    }

    Input input =
        onnx != null && onnx.inputs().size() > 1
            ? SeveralInputs.of(
                call.column().dataType(), onnx.inputs().stream().map(OnnxModel.Port::name).toList())
            : call.input();
    return call.bind(
        input,
        new Graph(preprocessing(preprocess, input, call.constants()), ops),
        types ->
            types.size() == 1
                ? Single.predictionOf(types.get(0))
                : new SeveralOutputs(names, types.stream().map(Single::predictionOf).toList()));
  }

  private static @Nullable Preprocessing preprocessing(
      Optional<String> option, Input input, Constants constants) {
    require(
        option.isPresent() || !input.isImage(),
        "Missing option preprocess: an image needs one, because a guess would give wrong scores. Expected %s",
        PreprocessOption.FORMS);
    Optional<Preprocessing> steps =
        option.flatMap(text -> PreprocessOption.parse(text, constants::file));
    require(
        steps.isEmpty() || input.isImage(),
        "Invalid preprocess: it applies to images, and a tensor is passed to the model as it is");
    return steps.orElse(null);
  }

  private static Op layer(Constants constants, InternalRow layer, Precision precision, int number) {
    try {
      Map<String, String> settings = Constants.stringMap(layer.getMap(2));
      settings.putIfAbsent("precision", precision.name());
      Options options = new Options(settings, constants::file);
      Tensor weights = constants.weights(layer.getStruct(1, 2));
      return switch (layer.getString(0)) {
        case "conv2d" -> Layers.conv2d(weights, options);
        case "depthwise_conv2d" -> Layers.depthwiseConv2d(weights, options);
        default ->
            throw new IllegalArgumentException("Unknown function '" + layer.getString(0) + "'");
      };
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Layer " + number + ": " + e.getMessage(), e);
    }
  }
}
