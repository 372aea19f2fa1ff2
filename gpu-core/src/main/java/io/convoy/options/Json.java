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

/** JSON inside options. */
public final class Json {
  static final Gson STRICT = new GsonBuilder().setStrictness(Strictness.STRICT).create();

  private Json() {}

  public static String of(List<String> strings) {
    return STRICT.toJson(strings);
  }

  static JsonObject object(String text, String name) {
    return parse(text, JsonObject.class, name, "a JSON object");
  }

  /** An object's members as options. Those that are null count as absent. */
  static Options options(JsonObject object) {
    Map<String, String> members = new HashMap<>();
    object
        .asMap()
        .forEach(
            (name, value) ->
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
      throw new IllegalArgumentException("Invalid " + name + ": expected " + expected, e);
    }
  }
}
