package io.convoy.spark.ml;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import com.google.gson.reflect.TypeToken;
import java.io.Serializable;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Weights, layers and options as strings, which is what Spark Connect carries in a parameter. */
public final class ParamText {
  private static final Gson JSON = new Gson();
  private static final String CONTENT = "data:;base64,";
  private static final String LAYERS = "layers:";

  /** One layer of a stack; {@code weights} is a path or {@link #ofContent}. */
  public record Layer(String function, String weights, Map<String, String> options)
      implements Serializable {}

  private ParamText() {}

  /** Stands in for the path of a file that has this content. */
  public static String ofContent(byte[] content) {
    return CONTENT + Base64.getEncoder().encodeToString(content);
  }

  public static Optional<byte[]> content(String text) {
    return after(CONTENT, text).map(Base64.getDecoder()::decode);
  }

  public static String ofLayers(List<Layer> layers) {
    return LAYERS + JSON.toJson(layers);
  }

  public static Optional<List<Layer>> layers(String text) {
    return after(LAYERS, text).map(json -> List.of(JSON.fromJson(json, Layer[].class)));
  }

  public static String ofOptions(Map<String, String> options) {
    return JSON.toJson(new TreeMap<>(options));
  }

  public static Map<String, String> options(String text) {
    try {
      return JSON.fromJson(text, new TypeToken<TreeMap<String, String>>() {});
    } catch (JsonParseException e) {
      throw new IllegalArgumentException(
          "Invalid options: expected a JSON object of strings, such as {\"stride\": \"2\"}", e);
    }
  }

  private static Optional<String> after(String prefix, String text) {
    return text.startsWith(prefix)
        ? Optional.of(text.substring(prefix.length()))
        : Optional.empty();
  }
}
