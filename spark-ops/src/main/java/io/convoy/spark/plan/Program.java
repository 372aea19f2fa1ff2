package io.convoy.spark.plan;

import io.convoy.engine.Batch;
import io.convoy.graph.Pipeline;
import io.convoy.graph.Stage;
import io.convoy.graph.image.ImageStep;
import io.convoy.graph.image.ToImage;
import io.convoy.spark.OnError;
import io.convoy.spark.executor.ExecutorEngine;
import io.convoy.spark.executor.GraphHandle;
import io.convoy.spark.rows.Input;
import io.convoy.spark.rows.Output;
import io.convoy.spark.rows.Single;
import io.convoy.tensor.BadInputException;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntFunction;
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
public record Program(Input input, List<Part> stages, Output output, @Nullable OnError onError)
    implements Serializable {

  /** One stage, as plans and tasks carry it. */
  public sealed interface Part extends Serializable {
    Stage stage();

    /** Equal only for equal stages. */
    String key();
  }

  /** A graph, whose weights travel in a broadcast. */
  public record Shared(GraphHandle handle) implements Part {
    @Override
    public Stage stage() {
      return handle.graph();
    }

    @Override
    public String key() {
      return handle.hash();
    }

    @Override
    public String toString() {
      return handle.toString();
    }
  }

  /** An image step, which is small enough to travel with each task. */
  public record Inline(ImageStep stage) implements Part {
    @Override
    public String key() {
      return stage.toString();
    }

    @Override
    public String toString() {
      return key();
    }
  }

  /** Whether {@code outer}, which takes this program's result, can run as part of it. */
  public boolean joins(@Nullable OnError outer) {
    return output.staysOnDevice() && (onError == null || onError == outer);
  }

  public Program then(List<Part> more, Output newOutput, @Nullable OnError outer) {
    return new Program(
        input, Stream.concat(stages.stream(), more.stream()).toList(), newOutput, outer);
  }

  public Pipeline pipeline() {
    return Pipeline.of(stages.stream().map(Part::stage).toList());
  }

  Batch newBatch() {
    return ExecutorEngine.get()
        .newBatch(
            stages.stream().map(Part::key).collect(Collectors.joining(" > ")), this::pipeline);
  }

  boolean nullsBadRows() {
    return onError == OnError.NULL;
  }

  /** Copies a started row's result out of its batch. {@code origin} is the input's. */
  Object result(Batch batch, int row, String origin, IntFunction<byte[]> memory) {
    boolean sameImage =
        output == Single.IMAGE
            && stages.stream()
                .noneMatch(
                    part -> part instanceof Inline inline && inline.stage instanceof ToImage);
    return output.toValue(batch.results(row), sameImage ? origin : "", memory);
  }

  /** The error for a bad row, whose file must be the one that Spark takes for current. */
  BadInputException describe(BadInputException cause, String origin) {
    String file = origin.isEmpty() ? InputFileBlockHolder.getInputFilePath().toString() : origin;
    return new BadInputException(
        cause.getMessage()
            + (file.isEmpty() ? "" : ". The row is from " + file)
            + ". Set on_error to 'null' to pass over such rows",
        cause);
  }

  @Override
  public String toString() {
    return stages.stream().map(Part::toString).collect(Collectors.joining(" > "));
  }
}
