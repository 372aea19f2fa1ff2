package io.convoy.spark.plan;

import io.convoy.engine.Batch;
import io.convoy.graph.Graph;
import io.convoy.spark.OnError;
import io.convoy.spark.executor.ExecutorEngine;
import io.convoy.spark.executor.GraphHandle;
import io.convoy.spark.rows.Input;
import io.convoy.spark.rows.Output;
import io.convoy.tensor.BadInputException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.jspecify.annotations.Nullable;

/**
 * What a call does to each row. Nested calls share one program, so that what passes between them
 * stays on the device.
 *
 * @param onError null until a call sets it, which lets an outer call's choice reach inner ones
 */
public record Program(
    Input input, List<GraphHandle> stages, Output output, @Nullable OnError onError)
    implements Serializable {

  /** Whether {@code outer}, which takes this program's result, can run as part of it. */
  public boolean joins(@Nullable OnError outer) {
    return output.isTensor() && (onError == null || onError == outer);
  }

  public Program then(List<GraphHandle> more, Output newOutput, @Nullable OnError outer) {
    return new Program(
        input, Stream.concat(stages.stream(), more.stream()).toList(), newOutput, outer);
  }

  public Graph graph() {
    return stages.stream().map(GraphHandle::graph).reduce(Graph::then).orElseThrow();
  }

  Batch newBatch() {
    return ExecutorEngine.get()
        .newBatch(
            stages.stream().map(GraphHandle::hash).collect(Collectors.joining()), this::graph);
  }

  boolean nullsBadRows() {
    return onError == OnError.NULL;
  }

  /** The error for a bad row, which must be the row that Spark is reading now. */
  BadInputException describe(BadInputException cause, Object value) {
    String file =
        input.origin(value).orElseGet(() -> InputFileBlockHolder.getInputFilePath().toString());
    return new BadInputException(
        cause.getMessage()
            + (file.isEmpty() ? "" : ". The row is from " + file)
            + ". Set on_error to 'null' to pass over such rows",
        cause);
  }

  @Override
  public String toString() {
    return stages.stream().map(GraphHandle::toString).collect(Collectors.joining(" > "));
  }
}
