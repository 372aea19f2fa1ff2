package io.convoy.spark;

import io.convoy.options.Json;
import java.io.Serializable;
import java.util.List;

/**
 * The options of {@link Convoy#topK}. Start from {@link #DEFAULTS}; each method returns a changed
 * copy.
 */
public final class TopKOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The scores as they are, with no labels. */
  public static final TopKOptions DEFAULTS = new TopKOptions(OptionMap.EMPTY);

  /** What is applied to the scores that are reported. */
  public enum Activation {
    NONE,
    SOFTMAX,
    SIGMOID
  }

  private final OptionMap settings;

  private TopKOptions(OptionMap settings) {
    this.settings = settings;
  }

  public TopKOptions activation(Activation activation) {
    return new TopKOptions(settings.with("activation", activation));
  }

  /** One for each score. */
  public TopKOptions labels(List<String> labels) {
    return new TopKOptions(settings.with("labels", Json.of(labels)));
  }

  OptionMap settings() {
    return settings;
  }
}
