package io.convoy.spark.ml;

import com.google.gson.annotations.SerializedName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/**
 * The metadata of a saved stage: the fields that Spark's pipelines read, and Convoy's own. Every
 * later release must read it, so a change needs a new {@link #FORMAT}.
 *
 * @param paramMap where a parameter named a file, it names the copy in {@link #FILES}
 * @param files the SHA-256 of each of those copies, by name
 */
record SavedStage(
    @SerializedName("class") String className,
    long timestamp,
    String sparkVersion,
    String uid,
    Map<String, Object> paramMap,
    Map<String, Object> defaultParamMap,
    int convoyFormat,
    Map<String, String> files) {
  static final int FORMAT = 1;
  static final String METADATA = "metadata/part-00000";
  static final String FILES = "data";

  /**
   * The parameters with every file that they name replaced.
   *
   * @param move from a file and the extension of its kind to the new name
   */
  static Map<String, Object> relocate(Map<String, Object> params, BinaryOperator<String> move) {
    Map<String, Object> moved = new TreeMap<>(params);
    moved.replaceAll((name, value) ->
        switch (name) {
          case "weights" -> move.apply((String) value, ".npy");
          case "model" -> relocateModel((String) value, move);
          case "options" ->
              ParamText.ofOptions(relocateOptions(ParamText.options((String) value), move));
          default -> value;
        });
    return moved;
  }

  private static String relocateModel(String model, BinaryOperator<String> move) {
    return ParamText.layers(model)
        .map(layers -> layers.stream().map(layer -> relocateLayer(layer, move)).toList())
        .map(ParamText::ofLayers)
        .orElseGet(() -> move.apply(model, ".onnx"));
  }

  private static ParamText.Layer relocateLayer(ParamText.Layer layer, BinaryOperator<String> move) {
    return new ParamText.Layer(
        layer.function(),
        move.apply(layer.weights(), ".npy"),
        relocateOptions(layer.options(), move));
  }

  private static Map<String, String> relocateOptions(
      Map<String, String> options, BinaryOperator<String> move) {
    Map<String, String> moved = new TreeMap<>(options);
    options.forEach((name, value) -> {
      for (String extension : List.of(".npy", ".json")) {
        // A tensor's name may end in anything.
        if (!name.equalsIgnoreCase("output")
            && value.strip().toLowerCase(Locale.ROOT).endsWith(extension)) {
          moved.put(name, move.apply(value.strip(), extension));
        }
      }
    });
    return moved;
  }
}
