package io.convoy.options;

import static io.convoy.tensor.Checks.require;

import com.google.gson.JsonParseException;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/** A function's options. Each is declared by reading it; any other is an error. */
public final class Options {

  private final Map<String, String> given = new TreeMap<>();
  private final Set<String> known = new TreeSet<>();
  private final Function<String, byte[]> files;

  /** Options that may name files, which {@code files} reads. */
  public Options(Map<String, String> options, Function<String, byte[]> files) {
    this.files = files;
    options.forEach((name, value) ->
        require(
            given.put(name.toLowerCase(Locale.ROOT), value.strip()) == null,
            "Invalid option '%s': it is given twice",
            name));
  }

  /** Options whose paths are on the local file system. */
  public static Options of(Map<String, String> options) {
    return new Options(options, Options::readLocal);
  }

  public static byte[] readLocal(String path) {
    try {
      return Files.readAllBytes(Path.of(path));
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot read '" + path + "': " + e, e);
    }
  }

  public Optional<String> text(String name) {
    known.add(name);
    return Optional.ofNullable(given.get(name));
  }

  /** One of an enum's constants, by its name in any letter case. */
  public <E extends Enum<E>> Optional<E> choice(String name, List<E> allowed) {
    List<String> names =
        allowed.stream().map(value -> value.name().toLowerCase(Locale.ROOT)).toList();
    return text(name)
        .map(value -> {
          int index = names.indexOf(value.toLowerCase(Locale.ROOT));
          require(
              index >= 0,
              "Invalid %s '%s': expected one of %s",
              name,
              value,
              String.join(", ", names));
          return allowed.get(index);
        });
  }

  public <E extends Enum<E>> E choice(String name, E fallback) {
    return choice(name, List.of(fallback.getDeclaringClass().getEnumConstants())).orElse(fallback);
  }

  public boolean flag(String name) {
    String value = text(name).orElse("false").toLowerCase(Locale.ROOT);
    require(
        value.equals("true") || value.equals("false"),
        "Invalid %s '%s': expected true or false",
        name,
        value);
    return value.equals("true");
  }

  public Optional<Float> number(String name) {
    return decimal(name).map(Double::floatValue);
  }

  public Optional<Double> decimal(String name) {
    return text(name).map(value -> numbers(name, value, "a number", false, 1)[0]);
  }

  public Optional<double[]> decimals(String name, String expected, int length) {
    return text(name).map(value -> numbers(name, value, expected, false, length));
  }

  /** A JSON list of strings, or else one string as it is. */
  public Optional<List<String>> strings(String name) {
    return text(name)
        .map(value ->
            value.startsWith("[")
                ? Arrays.stream(Json.parse(value, String[].class, name, "a JSON list of strings"))
                    .map(String::valueOf)
                    .toList()
                : List.of(value));
  }

  public Optional<Integer> integer(String name) {
    return integers(name, "an integer", 1).map(values -> values[0]);
  }

  /** A list of one of the given lengths. A bare number counts as a list of one. */
  public Optional<int[]> integers(String name, String expected, int... lengths) {
    return text(name)
        .map(value ->
            Arrays.stream(numbers(name, value, expected, true, lengths))
                .mapToInt(number -> (int) number)
                .toArray());
  }

  /** A number, a JSON list of numbers, or the path of a {@code .npy} file. */
  public Optional<Tensor> tensor(String name) {
    return text(name)
        .map(value -> {
          if (value.toLowerCase(Locale.ROOT).endsWith(".npy")) {
            return Npy.read(files.apply(value));
          }
          double[] numbers =
              numbers(
                  name,
                  value,
                  "a number, a JSON list of numbers or the path of a .npy file",
                  false);
          Shape shape = Shape.of(numbers.length);
          // Floats cannot hold every int32 bias.
          return Arrays.stream(numbers).allMatch(number -> number == (int) number)
              ? Tensor.ofInts(
                  shape, Arrays.stream(numbers).mapToInt(number -> (int) number).toArray())
              : Tensor.generate(shape, i -> numbers[i]);
        });
  }

  /** Fails if an option was given that nothing has read. */
  public void rejectUnknown() {
    for (String name : given.keySet()) {
      require(
          known.contains(name),
          "Unknown option '%s': expected one of %s",
          name,
          String.join(", ", known));
    }
  }

  private static double[] numbers(
      String name, String value, String expected, boolean whole, int... lengths) {
    double[] numbers = parse(value.startsWith("[") ? value : "[" + value + "]");
    require(
        numbers.length > 0
            && (numbers.length == 1 || value.startsWith("["))
            && (lengths.length == 0
                || Arrays.stream(lengths).anyMatch(length -> length == numbers.length))
            && (!whole || Arrays.stream(numbers).allMatch(number -> number == (int) number)),
        "Invalid %s '%s': expected %s",
        name,
        value.length() > 80 ? value.substring(0, 80) + "..." : value,
        expected);
    return numbers;
  }

  /** Empty unless the text is a list of numbers. */
  private static double[] parse(String list) {
    try {
      return Json.STRICT.fromJson(list, double[].class);
    } catch (JsonParseException | IllegalArgumentException e) {
      return new double[0];
    }
  }
}
