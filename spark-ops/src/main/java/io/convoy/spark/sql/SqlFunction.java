package io.convoy.spark.sql;

import static io.convoy.tensor.Checks.require;

import io.convoy.options.Layers;
import io.convoy.options.Options;
import io.convoy.spark.plan.ConvoyCall;
import io.convoy.spark.plan.Seqs;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import scala.Option;

/** The functions. Each takes its arguments, and last an optional map of options. */
enum SqlFunction {
  CONV2D("input, weights"),
  DEPTHWISE_CONV2D("input, weights"),
  QUANTIZE("input"),
  DEQUANTIZE("input"),
  PREDICT("input, model"),
  TOP_K("scores, k"),
  MODEL_INFO("model"),
  DECODE("input"),
  RESIZE("input"),
  FILTER("input, kernel"),
  TO_IMAGE("tensor"),
  ENCODE("image"),
  IMAGE_INFO("file");

  private final String parameters;

  SqlFunction(String parameters) {
    this.parameters = parameters;
  }

  String sqlName() {
    return "convoy_" + name().toLowerCase(Locale.ROOT);
  }

  ExpressionInfo info() {
    FunctionHelp help = FunctionHelp.of(this);
    return new ExpressionInfo(
        ConvoyCall.class.getName(),
        null,
        sqlName(),
        "_FUNC_(" + parameters + "[, options]) - " + help.summary(),
        "\n    Arguments:\n" + help.arguments().indent(6),
        "\n    Examples:\n      > " + help.example() + ";\n",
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
      Constants constants = Constants.ofActiveSession();
      return build(
          arguments,
          constants.options(arguments.size() > required ? arguments.get(required) : null),
          constants);
    } catch (IllegalArgumentException e) {
      String message = sqlName() + ": " + e.getMessage();
      throw SqlFunction.<RuntimeException>unchecked(
          new AnalysisException(
              message,
              Option.empty(),
              Option.empty(),
              Option.apply(e),
              // PySpark needs an error class. This one's template is just the message.
              Option.apply("_LEGACY_ERROR_USER_RAISED_EXCEPTION"),
              Seqs.mapOf(Map.of("errorMessage", message)),
              new QueryContext[0]));
    }
  }

  private Expression build(List<Expression> arguments, Options options, Constants constants) {
    Supplier<Call> call = () -> Call.of(sqlName(), arguments.get(0), options, constants);
    return switch (this) {
      case CONV2D ->
          call.get().toLayer(Layers.conv2d(constants.weights(arguments.get(1)), options));
      case DEPTHWISE_CONV2D ->
          call.get().toLayer(Layers.depthwiseConv2d(constants.weights(arguments.get(1)), options));
      case QUANTIZE -> call.get().toLayer(Layers.quantize(options));
      case DEQUANTIZE -> call.get().toLayer(Layers.dequantize(options));
      case PREDICT -> Predict.bind(call.get(), arguments.get(1), options);
      case DECODE -> ImageCalls.decode(call.get(), options);
      case RESIZE -> ImageCalls.resize(call.get(), options);
      case FILTER -> ImageCalls.filter(call.get(), arguments.get(1), options);
      case TO_IMAGE -> ImageCalls.toImage(call.get(), options);
      case ENCODE -> Encode.of(arguments.get(0), options);
      case IMAGE_INFO -> DescribeImage.of(arguments.get(0), options);
      case TOP_K -> TopK.of(arguments, options);
      case MODEL_INFO -> {
        options.rejectUnknown();
        yield ModelInfo.of(constants.onnx(arguments.get(0)));
      }
    };
  }

  /** Scala has no checked exceptions, so Spark's interfaces do not declare the ones it expects. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <E extends Exception> E unchecked(Exception exception) throws E {
    throw (E) exception;
  }
}
