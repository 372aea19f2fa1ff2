package io.convoy.spark;

import io.convoy.image.Interpolation;
import java.io.Serializable;
import java.util.List;

/** The options of {@link Convoy#resize}. Each method returns a changed copy. */
public final class ResizeOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Bilinear. It needs a size, a crop or both. */
  public static final ResizeOptions DEFAULTS = new ResizeOptions(OptionMap.EMPTY);

  private final OptionMap settings;

  private ResizeOptions(OptionMap settings) {
    this.settings = settings;
  }

  /** Scales the shorter side to this, keeping the proportions. */
  public ResizeOptions size(int shorterSide) {
    return new ResizeOptions(settings.with("size", shorterSide));
  }

  public ResizeOptions size(int height, int width) {
    return new ResizeOptions(settings.with("size", List.of(height, width)));
  }

  public ResizeOptions method(Interpolation method) {
    return new ResizeOptions(settings.with("method", method));
  }

  /** Then keeps a square from the centre. */
  public ResizeOptions crop(int side) {
    return new ResizeOptions(settings.with("crop", side));
  }

  public ResizeOptions crop(int height, int width) {
    return new ResizeOptions(settings.with("crop", List.of(height, width)));
  }

  public ResizeOptions onError(OnError onError) {
    return new ResizeOptions(settings.with("on_error", onError));
  }

  OptionMap settings() {
    return settings;
  }
}
