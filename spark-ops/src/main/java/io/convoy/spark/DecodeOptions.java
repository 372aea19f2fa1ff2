package io.convoy.spark;

import java.io.Serializable;

/** The options of {@link Convoy#decode}. Each method returns a changed copy. */
public final class DecodeOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Three channels: grey is repeated, and alpha is dropped. */
  public static final DecodeOptions RGB = new DecodeOptions(OptionMap.EMPTY.with("mode", "rgb"));

  /** One channel, as Pillow's mode L. */
  public static final DecodeOptions GREY = new DecodeOptions(OptionMap.EMPTY.with("mode", "grey"));

  /** Four channels, opaque where the file has no alpha. */
  public static final DecodeOptions RGBA = new DecodeOptions(OptionMap.EMPTY.with("mode", "rgba"));

  /** Every band at its stored values, as a tensor. */
  public static final DecodeOptions UNCHANGED =
      new DecodeOptions(OptionMap.EMPTY.with("mode", "unchanged"));

  private final OptionMap settings;

  private DecodeOptions(OptionMap settings) {
    this.settings = settings;
  }

  /** A tensor in place of an image. It keeps the full values of 16-bit files. */
  public DecodeOptions asTensor() {
    return new DecodeOptions(settings.with("result", "tensor"));
  }

  public DecodeOptions onError(OnError onError) {
    return new DecodeOptions(settings.with("on_error", onError));
  }

  OptionMap settings() {
    return settings;
  }
}
