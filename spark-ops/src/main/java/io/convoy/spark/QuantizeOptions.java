package io.convoy.spark;

import java.io.Serializable;
import java.util.Arrays;

/** The options of {@link Convoy#quantize}. Each method returns a changed copy. */
public final class QuantizeOptions implements Serializable {
  private static final long serialVersionUID = 1L;

  private final OptionMap settings;

  private QuantizeOptions(OptionMap settings) {
    this.settings = settings;
  }

  public static QuantizeOptions uint8(float scale, int zeroPoint) {
    return of("uint8", scale, zeroPoint);
  }

  public static QuantizeOptions int8(float scale, int zeroPoint) {
    return of("int8", scale, zeroPoint);
  }

  /** The shape of an input that is a flat array or an ML vector. */
  public QuantizeOptions shape(int... extents) {
    return new QuantizeOptions(settings.with("shape", Arrays.toString(extents)));
  }

  public QuantizeOptions onError(OnError onError) {
    return new QuantizeOptions(settings.with("on_error", onError));
  }

  OptionMap settings() {
    return settings;
  }

  private static QuantizeOptions of(String dtype, float scale, int zeroPoint) {
    return new QuantizeOptions(
        OptionMap.EMPTY.with("dtype", dtype).with("scale", scale).with("zero_point", zeroPoint));
  }
}
