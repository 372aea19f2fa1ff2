package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import io.convoy.graph.Graph;
import io.convoy.graph.Op;
import io.convoy.graph.Pipeline;
import io.convoy.graph.RowFormat;
import io.convoy.graph.Stage;
import io.convoy.graph.image.ImageStep;
import io.convoy.options.Options;
import io.convoy.spark.OnError;
import io.convoy.spark.executor.GraphHandle;
import io.convoy.spark.plan.ConvoyCall;
import io.convoy.spark.plan.Program;
import io.convoy.spark.rows.Input;
import io.convoy.spark.rows.Output;
import io.convoy.spark.rows.Single;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** A call that runs on the device, with the options that all of those share. */
record Call(
    String name,
    Expression column,
    @Nullable Shape shape,
    @Nullable OnError onError,
    Constants constants) {
  static Call of(String name, Expression column, Options options, Constants constants) {
    Shape shape =
        options.integers("shape", "a list of positive integers").map(Shape::of).orElse(null);
    require(
        shape == null || shape.extents().stream().allMatch(extent -> extent > 0),
        "Invalid shape %s: every extent must be positive",
        options.text("shape").orElse(""));
    return new Call(
        name,
        column,
        shape,
        options.choice("on_error", List.of(OnError.values())).orElse(null),
        constants);
  }

  Input input() {
    return Input.of(column.dataType(), shape);
  }

  ConvoyCall toLayer(Op layer) {
    return bind(input(), Graph.of(layer), types -> Single.tensorOf(types.get(0)));
  }

  ConvoyCall toSteps(List<ImageStep> steps) {
    Input input = input();
    Output output = Single.of(resultsOf(input, Pipeline.of(steps)).get(0));
    return join(input, steps.stream().<Program.Part>map(Program.Inline::new).toList(), output);
  }

  /** Checks the graph against what is known of the input, and only then broadcasts it. */
  ConvoyCall bind(Input input, Graph graph, Function<List<TensorType>, Output> outputOf) {
    Output output =
        outputOf.apply(
            resultsOf(input, graph).stream()
                .map(result -> ((RowFormat.OfTensor) result).type())
                .toList());
    return join(
        input,
        List.of(new Program.Shared(GraphHandle.of(constants.session().sparkContext(), graph))),
        output);
  }

  private ConvoyCall join(Input input, List<Program.Part> stages, Output output) {
    if (column instanceof ConvoyCall inner && inner.program().joins(onError)) {
      return new ConvoyCall(inner.child(), name, inner.program().then(stages, output, onError));
    }
    return new ConvoyCall(
        Constants.cast(column, input.castFrom(column.dataType())),
        name,
        new Program(input, stages, output, onError));
  }

  /** An inner call knows more of its result than its type tells. */
  private List<RowFormat> resultsOf(Input input, Stage stage) {
    return column instanceof ConvoyCall inner && inner.program().output().staysOnDevice()
        ? firstPossible(
            inner.program().input(), Pipeline.of(List.of(inner.program().pipeline(), stage)))
        : firstPossible(input, stage);
  }

  /** Fails only if the stage can take none of the formats that the rows may have. */
  private static List<RowFormat> firstPossible(Input input, Stage stage) {
    BadInputException failure = null;
    for (List<RowFormat> formats : input.possibleFormats()) {
      try {
        return stage.resultsOf(formats);
      } catch (BadInputException e) {
        failure = failure == null ? e : failure;
      }
    }
    throw requireNonNull(failure);
  }
}
