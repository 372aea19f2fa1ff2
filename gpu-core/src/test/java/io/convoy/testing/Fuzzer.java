package io.convoy.testing;

import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.IllegalFormatException;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Feeds a parser damaged inputs. It may accept or refuse each, but must not break, nor allocate
 * without bound. {@code -Dconvoy.fuzz.seed} and {@code -Dconvoy.fuzz.times} give other, longer
 * runs.
 */
public final class Fuzzer {
  private static final long MOST_ALLOCATED = 2L << 30;
  private static final Pattern TOKEN = Pattern.compile("-?[\\d.]+|\\w+|\"[^\"]*\"|\\[[^\\[]*?]|.");
  private static final List<String> ODD_TOKENS =
      List.of(
          "",
          "0",
          "-1",
          "1",
          "7",
          "65536",
          "2147483647",
          "-2147483648",
          "99999999999999999999",
          "0.5",
          "1e-60",
          "1e400",
          "NaN",
          "null",
          "true",
          "[]",
          "[null]",
          "{}",
          "\"\"",
          "[1,2,3]",
          "[[1]]",
          ",",
          ":",
          "%s",
          "é",
          "[".repeat(5000),
          "{\"a\":".repeat(5000),
          "9".repeat(5000));

  private Fuzzer() {}

  /** Fails unless some inputs are accepted and some refused, which shows that it reaches both. */
  public static <T> void run(int rounds, Function<Random, T> inputs, Consumer<T> parser) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long first = Long.getLong("convoy.fuzz.seed", 0);
    int total = rounds * Integer.getInteger("convoy.fuzz.times", 1);
    int refused = 0;
    for (long seed = first; seed < first + total; seed++) {
      T input = inputs.apply(new Random(seed * 0x9E3779B97F4A7C15L));
      long before = threads.getCurrentThreadAllocatedBytes();
      try {
        parser.accept(input);
      } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
        // Subclasses from the JDK, such as NumberFormatException, name neither option nor rule.
        if (!(e instanceof IllegalArgumentException)
            || e.getMessage() == null
            || e instanceof NumberFormatException
            || e instanceof IllegalFormatException) {
          throw new AssertionError("Seed " + seed + " breaks the parser: " + shown(input), e);
        }
        refused++;
      }
      if (threads.getCurrentThreadAllocatedBytes() - before > MOST_ALLOCATED) {
        throw new AssertionError("Seed " + seed + " allocates too much: " + shown(input));
      }
    }
    if (refused == 0 || refused == total) {
      throw new AssertionError(refused + " of " + total + " inputs were refused");
    }
  }

  public static <T> T pick(Random random, List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  /** With some bytes changed, and now and then cut short. */
  public static byte[] damage(Random random, byte[] whole) {
    byte[] bytes =
        Arrays.copyOf(
            whole, random.nextInt(8) == 0 ? 1 + random.nextInt(whole.length) : whole.length);
    for (int i = random.nextInt(3); i >= 0; i--) {
      bytes[random.nextInt(bytes.length)] =
          pick(random, List.of(0, 1, 0x7f, 0xff, random.nextInt())).byteValue();
    }
    return bytes;
  }

  /** With some numbers, words or lists replaced, or else some bytes. */
  public static String damage(Random random, String whole) {
    if (random.nextInt(5) == 0) {
      return new String(
          damage(random, whole.getBytes(StandardCharsets.ISO_8859_1)), StandardCharsets.ISO_8859_1);
    }
    List<MatchResult> tokens = TOKEN.matcher(whole).results().toList();
    MatchResult token = pick(random, tokens);
    String other = random.nextInt(5) == 0 ? pick(random, tokens).group() : pick(random, ODD_TOKENS);
    return whole.substring(0, token.start()) + other + whole.substring(token.end());
  }

  private static String shown(Object input) {
    String text =
        input instanceof byte[] bytes
            ? new String(bytes, StandardCharsets.ISO_8859_1)
            : input.toString();
    return text.substring(0, Math.min(1000, text.length()));
  }
}
