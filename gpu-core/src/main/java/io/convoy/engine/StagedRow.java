package io.convoy.engine;

import io.convoy.graph.RowFormat;
import io.convoy.graph.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row in a batch: its inputs in pinned memory and, once it has run, what came of them. */
final class StagedRow {
  /** The device would not decode one of its files. */
  static final int IRREGULAR = 1;

  /** A graph with tensors in fp16 gave NaN, which is how they show an overflow. */
  static final int OVERFLOWED = 2;

  record Part(RowFormat format, Staged.@Nullable Encoded encoded, Staging.Span span) {}

  final List<Part> parts;
  final Route route;
  List<Batch.Result> results = List.of();
  int flags;

  StagedRow(List<Part> parts, Route route) {
    this.parts = parts;
    this.route = route;
  }

  boolean needsDevice() {
    return results.isEmpty();
  }

  /** Its inputs for a second run, with the host decoding what the device would not. */
  List<Staged> again(Stage.Reading reading) {
    return parts.stream()
        .map(part -> {
          if (part.encoded == null || (flags & IRREGULAR) == 0) {
            return new Staged(
                part.format,
                part.encoded,
                part.span.length(),
                to -> to.put(part.span.view()),
                null);
          }
          byte[] file = new byte[part.span.length()];
          part.span.view().get(file);
          return Staged.onHost(new RowPart.OfFile(file, part.encoded.decoder()), reading);
        })
        .toList();
  }
}
