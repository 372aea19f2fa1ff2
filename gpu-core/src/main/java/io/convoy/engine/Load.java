package io.convoy.engine;

import io.convoy.graph.RowFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * What one row adds to a batch.
 *
 * @param hostBytes for its inputs and results
 * @param decodes whether it has a file for the device to decode
 */
record Load(List<Staged> parts, Route route, long hostBytes, long deviceBytes, boolean decodes) {
  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  static Load of(List<Staged> parts, PreparedModel model) {
    List<RowFormat> formats = new ArrayList<>(parts.size());
    long in = 0;
    long decoding = 0;
    for (Staged part : parts) {
      formats.add(part.format());
      in += part.bytes();
      decoding += part.decodingBytes();
    }
    Route route = model.routeOf(formats);
    long out = route.resultBytes();
    requireHoldable(in, out, route);
    return new Load(parts, route, in + out, route.deviceBytes() + decoding, decoding > 0);
  }

  private static void requireHoldable(long in, long out, Route route) {
    if (Math.max(in, out) > Batch.MAX_BYTES || out > HEAP_BYTES / 4) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "Cannot process a row of %d bytes with the result %s of %d bytes: each may hold up to %d bytes, and the result a quarter of the heap of %d."
                  + " Use smaller images, a larger stride or fewer filters, or raise spark.executor.memory",
              in,
              route.results(),
              out,
              Batch.MAX_BYTES,
              HEAP_BYTES));
    }
  }
}
