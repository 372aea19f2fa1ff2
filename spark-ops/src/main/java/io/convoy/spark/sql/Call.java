package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import io.convoy.graph.Graph;
import io.convoy.options.Options;
import io.convoy.spark.OnError;
import io.convoy.spark.executor.GraphHandle;
import io.convoy.spark.plan.ConvoyCall;
import io.convoy.spark.plan.Program;
import io.convoy.spark.rows.Input;
import io.convoy.spark.rows.Output;
import io.convoy.tensor.BadInputException;
import io.convoy.tensor.Shape;
import io.convoy.tensor.TensorType;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of one call, with the options that all functions share already read.
 *
 * @param required the input, then the function's constant if it has one
 */
record Call(
    List<Expression> required,
    Input input,
    @Nullable OnError onError,
    Options options,
    Constants constants) {
  static Call of(List<Expression> required, @Nullable Expression optionMap) {
    Constants constants = Constants.ofActiveSession();
    Options options =
        new Options(optionMap == null ? Map.of() : constants.stringMap(optionMap), constants::file);
    Shape shape =
        options.integers("shape", "a list of positive integers").map(Shape::of).orElse(null);
    require(
        shape == null || shape.extents().stream().allMatch(extent -> extent > 0),
        "Invalid shape %s: every extent must be positive",
        options.text("shape").orElse(""));
    OnError onError = options.choice("on_error", List.of(OnError.values())).orElse(null);
    return new Call(
        required, Input.of(required.get(0).dataType(), shape), onError, options, constants);
  }

  Expression argument() {
    return required.get(1);
  }

  /** Checks the graph against what is known of the input, and only then broadcasts it. */
  ConvoyCall bind(String name, Graph graph, Function<TensorType, Output> outputOf) {
    Expression column = required.get(0);
    ConvoyCall inner =
        column instanceof ConvoyCall call && call.program().output() != Output.VALUES ? call : null;
    TensorType result =
        inner == null
            ? resultType(input, graph)
            : resultType(inner.program().input(), inner.program().graph().then(graph));
    List<GraphHandle> stage = List.of(GraphHandle.of(constants.session().sparkContext(), graph));
    if (inner != null && inner.program().joins(onError)) {
      return new ConvoyCall(
          inner.child(), name, inner.program().then(stage, outputOf.apply(result), onError));
    }
    Expression cast = Constants.cast(column, input.castFrom(column.dataType()));

    return new ConvoyCall(cast, name, new Program(input, stage, outputOf.apply(result), onError));
  }

  /** Fails only if the graph can take none of the types that the rows may have. */
  private static TensorType resultType(Input input, Graph graph) {
    BadInputException failure = null;
    for (TensorType type : input.possibleTypes(graph.imageLayout())) {
      try {
        return graph.outputType(type);
      } catch (BadInputException e) {
        failure = failure == null ? e : failure;
      }
    }
    throw requireNonNull(failure);
  }
}
