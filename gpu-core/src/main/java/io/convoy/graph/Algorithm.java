package io.convoy.graph;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A way to compute a convolution. */
public enum Algorithm {
  /** The fastest of the others for the shape and the device. */
  AUTO,
  /** A matrix product that reads the input in place, through a table of addresses. */
  INDIRECT,
  /** A matrix product over a column buffer, which a 1x1 kernel does not need. */
  GEMM,
  /** Fewer multiplications, through transforms of the input and the filters. */
  WINOGRAD,
  /** A direct sum, for filters that each read one channel. */
  DEPTHWISE;

  /** Why this algorithm cannot serve a convolution, whatever the size of its input. */
  public Optional<String> obstacle(Window window, Channels channels, boolean quantized) {
    return Optional.ofNullable(
        switch (this) {
          case AUTO, INDIRECT -> null;
          case GEMM ->
              quantized && window.transposed()
                  ? "it cannot sum a quantised transposed convolution exactly"
                  : null;
          case WINOGRAD -> winogradObstacle(window, channels, quantized);
          case DEPTHWISE ->
              channels.inputsPerGroup() > 1
                  ? "each filter must read one channel, and these read " + channels.inputsPerGroup()
                  : null;
        });
  }

  private static @Nullable String winogradObstacle(
      Window window, Channels channels, boolean quantized) {
    Window.Axis y = window.y();
    Window.Axis x = window.x();
    String kernel = y.kernel() + "x" + x.kernel();
    if (!List.of("3x3", "5x5", "1x3", "3x1", "1x5", "5x1", "1x7", "7x1").contains(kernel)) {
      return "the kernel must be 3x3, 5x5, or one row or column of 3, 5 or 7, not " + kernel;
    }
    if (y.stride() > 1 || x.stride() > 1) {
      return "the stride must be 1, not " + List.of(y.stride(), x.stride());
    }
    if (y.dilation() > 1 || x.dilation() > 1) {
      return "the dilation must be 1, not " + List.of(y.dilation(), x.dilation());
    }
    if (channels.groups() > 1 && channels.inputsPerGroup() == 1) {
      return "its transforms would cost more than they save where each filter reads one channel";
    }
    if (window.transposed()) {
      return "it has no transposed form";
    }
    return quantized ? "its transforms are not exact for integers" : null;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
