package io.convoy.engine;

import static java.util.Objects.requireNonNull;

import io.convoy.graph.Stage;
import io.convoy.tensor.BadInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Runs a batch's flagged rows again, a few at a time as their results are asked for. */
final class Reruns implements AutoCloseable {
  private final Batch batch;
  private final Stage.Reading reading;
  private final Map<StagedRow, Supplier<List<Batch.Result>>> running = new HashMap<>();

  Reruns(Batch batch, Stage.Reading reading) {
    this.batch = batch;
    this.reading = reading;
  }

  /** The results of the first of {@code rows}. Later ones that are flagged like it run with it. */
  List<Batch.Result> results(List<StagedRow> rows) {
    StagedRow first = rows.get(0);
    if (!running.containsKey(first)) {
      running.clear();
      batch.clear();
      add(first);
      rows.stream()
          .skip(1)
          .filter(row -> row.flags == first.flags)
          .takeWhile(row -> batch.hasRoom())
          .forEach(this::add);
      batch.start();
    }
    return requireNonNull(running.get(first)).get();
  }

  @Override
  public void close() {
    batch.close();
  }

  private void add(StagedRow row) {
    try {
      int index = batch.stage(row.again(reading));
      running.put(row, () -> batch.results(index));
    } catch (BadInputException e) {
      running.put(
          row,
          () -> {
            throw e;
          });
    }
  }
}
