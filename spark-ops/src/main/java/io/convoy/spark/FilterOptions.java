package io.convoy.spark;

import io.convoy.graph.image.ImageFilter;
import java.io.Serializable;
import java.util.Arrays;

/** The options of {@link Convoy#filter}. Each method returns a changed copy. */
public final class FilterOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A mirrored border, and a result of the input's kind. */
  public static final FilterOptions DEFAULTS = new FilterOptions(OptionMap.EMPTY);

  private final OptionMap settings;

  private FilterOptions(OptionMap settings) {
    this.settings = settings;
  }

  public FilterOptions border(ImageFilter.Border border) {
    return new FilterOptions(settings.with("border", border));
  }

  /** Floats, neither rounded nor saturated. */
  public FilterOptions asTensor() {
    return new FilterOptions(settings.with("result", "tensor"));
  }

  /** An image, even from a tensor. */
  public FilterOptions asImage() {
    return new FilterOptions(settings.with("result", "image"));
  }

  /** The shape of an input that is a flat array or an ML vector. */
  public FilterOptions shape(int... extents) {
    return new FilterOptions(settings.with("shape", Arrays.toString(extents)));
  }

  public FilterOptions onError(OnError onError) {
    return new FilterOptions(settings.with("on_error", onError));
  }

  OptionMap settings() {
    return settings;
  }
}
