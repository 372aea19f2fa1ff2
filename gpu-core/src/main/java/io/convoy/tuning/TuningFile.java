package io.convoy.tuning;

import static io.convoy.tensor.Checks.require;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.convoy.graph.Algorithm;
import io.convoy.kernels.Target;
import io.convoy.kernels.Tile;
import io.convoy.ops.Choice;
import io.convoy.ops.ConvProblem;
import io.convoy.options.Json;
import io.convoy.runtime.Context;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The fastest choices that were measured on one device. Its JSON form is stored data. */
public record TuningFile(
    String device, String vendor, Target target, Map<LayerKey, Choice> choices) {
  private static final int FORMAT = 1;
  private static final Gson JSON = new Gson();
  private static final Pattern METHOD = Pattern.compile("(indirect|gemm|winograd|depthwise)(\\d?)");

  private record Stored(
      int format, String device, String vendor, String kernels, List<StoredChoice> choices) {}

  private record StoredChoice(LayerKey layer, String algorithm, String tile) {}

  /** An empty table for a context's device. */
  public static TuningFile of(Context context) {
    return new TuningFile(
        context.device().name(), context.device().vendor(), context.target(), Map.of());
  }

  /** Reads the JSON form; {@code name} is for messages. */
  public static TuningFile parse(String json, String name) {
    JsonObject root = Json.object(json, "tuning file " + name);
    try {
      require(
          root.get("format") instanceof JsonPrimitive number && number.isNumber(),
          "it has no format number");
      int format = root.get("format").getAsInt();
      require(
          format == FORMAT,
          "it has format %s, and this version of Convoy reads format %s",
          format,
          FORMAT);
      Stored stored = JSON.fromJson(root, Stored.class);
      require(
          Stream.of(stored.device, stored.vendor, stored.kernels, stored.choices)
              .allMatch(Objects::nonNull),
          "it needs device, vendor, kernels and choices");
      Map<LayerKey, Choice> choices = new LinkedHashMap<>();
      for (StoredChoice entry : stored.choices) {
        require(
            entry != null
                && Stream.of(entry.layer, entry.algorithm, entry.tile).allMatch(Objects::nonNull),
            "each choice needs layer, algorithm and tile");
        choices.put(entry.layer, choice(entry));
      }
      return new TuningFile(
          stored.device,
          stored.vendor,
          Target.valueOf(stored.kernels.toUpperCase(Locale.ROOT)),
          choices);
    } catch (RuntimeException e) {
      // Gson wraps what a record's constructor throws.
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new IllegalArgumentException(
          "Invalid tuning file " + name + ": " + cause.getMessage(), e);
    }
  }

  public TuningFile with(ConvProblem problem, Choice choice) {
    Map<LayerKey, Choice> extended = new LinkedHashMap<>(choices);
    extended.put(LayerKey.of(problem, target), choice);
    return new TuningFile(device, vendor, target, extended);
  }

  /** The JSON form, with one line for each choice. */
  public String toJson() {
    List<StoredChoice> entries =
        choices.entrySet().stream()
            .map(entry ->
                new StoredChoice(
                    entry.getKey(), entry.getValue().method(), entry.getValue().tile().text()))
            .toList();
    return JSON.toJson(
                new Stored(FORMAT, device, vendor, target.name().toLowerCase(Locale.ROOT), entries))
            .replace("{\"layer\":", "\n{\"layer\":")
        + "\n";
  }

  private static Choice choice(StoredChoice entry) {
    Matcher method = METHOD.matcher(entry.algorithm);
    require(
        method.matches(),
        "algorithm '%s' is not indirect, gemm, winograd2, winograd4 or depthwise",
        entry.algorithm);
    return new Choice(
        Algorithm.valueOf(method.group(1).toUpperCase(Locale.ROOT)),
        method.group(2).isEmpty() ? 0 : Integer.parseInt(method.group(2)),
        Tile.parse(entry.tile));
  }
}
