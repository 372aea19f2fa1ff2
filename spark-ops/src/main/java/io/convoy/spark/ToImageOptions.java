package io.convoy.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** The options of {@link Convoy#toImage}. Each method returns a changed copy. */
public final class ToImageOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Values from 0 to 255. */
  public static final ToImageOptions DEFAULTS = new ToImageOptions(OptionMap.EMPTY);

  private final OptionMap settings;

  private ToImageOptions(OptionMap settings) {
    this.settings = settings;
  }

  /** The values that become 0 and 255. */
  public ToImageOptions range(double low, double high) {
    return new ToImageOptions(settings.with("range", List.of(low, high)));
  }

  /** A one-channel mask that holds the number of each pixel's highest channel. */
  public ToImageOptions argmax() {
    return new ToImageOptions(settings.with("argmax", true));
  }

  /** The shape of an input that is a flat array or an ML vector. */
  public ToImageOptions shape(int... extents) {
    return new ToImageOptions(settings.with("shape", Arrays.toString(extents)));
  }

  public ToImageOptions onError(OnError onError) {
    return new ToImageOptions(settings.with("on_error", onError));
  }

  OptionMap settings() {
    return settings;
  }
}
