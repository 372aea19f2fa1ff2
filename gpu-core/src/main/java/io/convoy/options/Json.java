package io.convoy.options;

import static io.convoy.tensor.Checks.require;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.Strictness;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** JSON inside options. */
public final class Json {
  static final Gson STRICT = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  private static final Pattern POSITION = Pattern.compile("at line \\d+ column \\d+");

  private Json() {}

  public static String of(List<String> strings) {
    return STRICT.toJson(strings);
  }

  /** Parses an object; {@code name} is for messages. */
  public static JsonObject object(String text, String name) {
    return parse(text, JsonObject.class, name, "a JSON object");
  }

  /** An object's members as options. Those that are null count as absent. */
  static Options options(JsonObject object) {
    Map<String, String> members = new HashMap<>();
    object
        .asMap()
        .forEach((name, value) ->
            members.put(
                name,
                value.isJsonPrimitive()
                    ? value.getAsString()
                    : value.isJsonNull() ? null : value.toString()));
    members.values().removeIf(Objects::isNull);
    return new Options(
        members,
        path -> {
          throw new IllegalArgumentException(
              "Invalid value '" + path + "': JSON cannot name files");
        });
  }

  static <T> T parse(String text, Class<T> type, String name, String expected) {
    try {
      T value = STRICT.fromJson(text, type);
      require(value != null, "Invalid %s: it is empty", name);
      return value;
    } catch (JsonParseException e) {
      String place =
          POSITION
              .matcher(String.valueOf(e.getMessage()))
              .results()
              .map(found -> ", but it goes wrong " + found.group())
              .findFirst()
              .orElse("");
      throw new IllegalArgumentException("Invalid " + name + ": expected " + expected + place, e);
    }
  }
}
