package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Graph;
import io.convoy.graph.Op;
import io.convoy.graph.Precision;
import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.tensor.Tensor;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Makes the graph for {@code predict}. */
final class Models {
  /** How the Java builder passes its layers. */
  private static final DataType LAYERS =
      DataTypes.createArrayType(
          new StructType()
              .add("function", "string")
              .add("weights", Constants.PACKED_WEIGHTS)
              .add("options", "map<string,string>"));

  private Models() {}

  static Graph graph(Call call) {
    Options options = call.options();
    Optional<String> preprocess = options.text("preprocess");
    Precision precision = options.choice("precision", Precision.FP32);
    options.rejectUnknown();
    require(
        preprocess.isPresent() || !call.input().isImage(),
        "Missing option preprocess: an image needs one, because a guess would give wrong results. Expected none (RGB from 0 to 255, as it is)");
    require(
        preprocess.orElse("none").equalsIgnoreCase("none"),
        "Invalid preprocess '%s': expected none",
        preprocess.orElse(""));

    Expression model = call.argument();
    require(
        model.dataType().sameType(LAYERS),
        "Invalid model of type %s: expected one from Model.builder()",
        model.dataType().simpleString());
    ArrayData layers = (ArrayData) Constants.value(model, "model");
    return new Graph(
        IntStream.range(0, layers.numElements())
            .mapToObj(i -> layer(call.constants(), layers.getStruct(i, 3), precision, i + 1))
            .toList());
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
