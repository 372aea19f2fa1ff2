package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import io.convoy.graph.Graph;
import io.convoy.graph.Op;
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

  /** Checks the graph against what is known of the input, and only then broadcasts it. */
  ConvoyCall bind(Input input, Graph graph, Function<List<TensorType>, Output> outputOf) {
    ConvoyCall inner =
        column instanceof ConvoyCall call && call.program().output().isTensor() ? call : null;
    Output output =
        outputOf.apply(
            inner == null
                ? resultTypes(input, graph)
                : resultTypes(inner.program().input(), inner.program().graph().then(graph)));
    List<GraphHandle> stage = List.of(GraphHandle.of(constants.session().sparkContext(), graph));
    if (inner != null && inner.program().joins(onError)) {
      return new ConvoyCall(inner.child(), name, inner.program().then(stage, output, onError));
    }
    return new ConvoyCall(
        Constants.cast(column, input.castFrom(column.dataType())),
        name,
        new Program(input, stage, output, onError));
  }

  /** Fails only if the graph can take none of the types that the rows may have. */
  private static List<TensorType> resultTypes(Input input, Graph graph) {
    BadInputException failure = null;
    for (List<TensorType> types : input.possibleTypes(graph)) {
      try {
        return graph.outputTypes(types);
      } catch (BadInputException e) {
        failure = failure == null ? e : failure;
      }
    }
    throw requireNonNull(failure);
  }
}
