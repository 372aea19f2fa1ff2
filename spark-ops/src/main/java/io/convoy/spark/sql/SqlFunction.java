package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Graph;
import io.convoy.options.Layers;
import io.convoy.spark.plan.ConvoyCall;
import io.convoy.spark.rows.Output;
import io.convoy.tensor.TensorType;
import java.util.List;
import java.util.Locale;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import scala.Option;

/**
 * The functions. Each takes an input, at most one constant, and last an optional map of options.
 */
enum SqlFunction {
  CONV2D(
      "input, weights",
      "Convolves an image or a tensor with weights [outputs, inputs, height, width].") {
    @Override
    Graph graph(Call call) {
      return Graph.of(Layers.conv2d(call.constants().weights(call.argument()), call.options()));
    }
  },
  DEPTHWISE_CONV2D(
      "input, weights",
      "Filters each channel with weights [channels * multiplier, 1, height, width].") {
    @Override
    Graph graph(Call call) {
      return Graph.of(
          Layers.depthwiseConv2d(call.constants().weights(call.argument()), call.options()));
    }
  },
  QUANTIZE("input", "Quantises an image or a tensor by the options scale, zero_point and dtype.") {
    @Override
    Graph graph(Call call) {
      return Graph.of(Layers.quantize(call.options()));
    }
  },
  DEQUANTIZE("input", "Turns a quantised tensor back into floats.") {
    @Override
    Graph graph(Call call) {
      return Graph.of(Layers.dequantize(call.options()));
    }
  },
  PREDICT("input, model", "Runs a model on an image or a tensor.") {
    @Override
    Graph graph(Call call) {
      return Models.graph(call);
    }

    @Override
    Output output(TensorType result) {
      return Output.predictionOf(result);
    }
  };

  private final String parameters;
  private final String summary;

  SqlFunction(String parameters, String summary) {
    this.parameters = parameters;
    this.summary = summary;
  }

  abstract Graph graph(Call call);

  Output output(TensorType result) {
    return Output.tensorOf(result);
  }

  String sqlName() {
    return "convoy_" + name().toLowerCase(Locale.ROOT);
  }

  ExpressionInfo info() {
    return new ExpressionInfo(
        ConvoyCall.class.getName(),
        null,
        sqlName(),
        "_FUNC_(" + parameters + "[, options]) - " + summary,
        "",
        "",
        "",
        "",
        "",
        "",
        "java_udf");
  }

  /** Checks a call and makes its expression. Any fault is reported as an error of analysis. */
  Expression call(List<Expression> arguments) {
    try {
      int required = parameters.split(",", -1).length;
      require(
          arguments.size() == required || arguments.size() == required + 1,
          "Invalid number of arguments, %s: expected (%s[, options])",
          arguments.size(),
          parameters);
      Call call =
          Call.of(
              arguments.subList(0, required),
              arguments.size() > required ? arguments.get(required) : null);
      return call.bind(sqlName(), graph(call), this::output);
    } catch (IllegalArgumentException e) {
      throw SqlFunction.<RuntimeException>unchecked(
          new AnalysisException(
              sqlName() + ": " + e.getMessage(),
              Option.empty(),
              Option.empty(),
              Option.apply(e),
              Option.empty(),
              scala.collection.immutable.Map$.MODULE$.empty(),
              new QueryContext[0]));
    }
  }

  /** Scala has no checked exceptions, so Spark's interfaces do not declare the ones it expects. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <E extends Exception> E unchecked(Exception exception) throws E {
    throw (E) exception;
  }
}
