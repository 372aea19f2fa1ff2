package io.convoy.runtime;

import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Frees things on a device that may have failed. */
public final class Closing {
  private static final Logger LOG = LoggerFactory.getLogger(Closing.class);

  private Closing() {}

  /**
   * Runs every step. A failure is only logged: it must hide neither an earlier one nor a result.
   */
  public static void all(List<Runnable> steps) {
    for (Runnable step : steps) {
      try {
        step.run();
      } catch (DeviceException e) {
        LOG.warn("While freeing device resources: {}", e.getMessage());
      }
    }
  }
}
