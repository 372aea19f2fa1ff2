package io.convoy.tensor;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** Preconditions. Each {@code %s} in a message takes the next value. */
public final class Checks {
  private Checks() {}

  /** For weights, options and other parts of a query. */
  @FormatMethod
  public static void require(boolean holds, String message, Object... values) {
    if (!holds) {
      throw new IllegalArgumentException(String.format(Locale.ROOT, message, values));
    }
  }

  /** For a row's data, whose faults follow {@code on_error}. */
  @FormatMethod
  public static void requireInput(boolean holds, String message, Object... values) {
    if (!holds) {
      throw new BadInputException(String.format(Locale.ROOT, message, values));
    }
  }
}
