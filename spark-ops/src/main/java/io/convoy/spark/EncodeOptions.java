package io.convoy.spark;

import java.io.Serializable;

/** The options of {@link Convoy#encode}. Each method returns a changed copy. */
public final class EncodeOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Lossless, with alpha. */
  public static final EncodeOptions PNG = new EncodeOptions(OptionMap.EMPTY.with("format", "png"));

  /** At a quality of 95. An image with transparency is a bad row. */
  public static final EncodeOptions JPEG =
      new EncodeOptions(OptionMap.EMPTY.with("format", "jpeg"));

  private final OptionMap settings;

  private EncodeOptions(OptionMap settings) {
    this.settings = settings;
  }

  /** For JPEG, from 1 to 100. */
  public EncodeOptions quality(int quality) {
    return new EncodeOptions(settings.with("quality", quality));
  }

  public EncodeOptions onError(OnError onError) {
    return new EncodeOptions(settings.with("on_error", onError));
  }

  OptionMap settings() {
    return settings;
  }
}
