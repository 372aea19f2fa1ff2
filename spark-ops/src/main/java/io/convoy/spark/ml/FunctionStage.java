package io.convoy.spark.ml;

import static io.convoy.tensor.Checks.require;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * A pipeline stage that adds a column by calling one of Convoy's functions. Its parameters are its
 * whole state, since Spark Connect makes the stage anew from them for every request.
 */
public abstract class FunctionStage<S extends FunctionStage<S>> extends Transformer
    implements MLWritable {
  private static final long serialVersionUID = 1L;

  private final String uid;

  protected FunctionStage(String uid) {
    this.uid = uid;
    setDefault(outputCol(), uid + "__output");
    setDefault(options(), "{}");
    setDefault(vector(), false);
  }

  @Override
  public final String uid() {
    return uid;
  }

  public final Param<String> inputCol() {
    return new Param<>(uid, "inputCol", "the column of images or tensors");
  }

  public final Param<String> outputCol() {
    return new Param<>(uid, "outputCol", "the column to add");
  }

  public final Param<String> options() {
    return new Param<>(uid, "options", "the function's options, as a JSON object of strings");
  }

  public final BooleanParam vector() {
    return new BooleanParam(uid, "vector", "whether each result is flattened into an ML vector");
  }

  public final String getInputCol() {
    return required(inputCol());
  }

  public final S setInputCol(String name) {
    return with(inputCol(), name);
  }

  public final String getOutputCol() {
    return required(outputCol());
  }

  public final S setOutputCol(String name) {
    return with(outputCol(), name);
  }

  /** The options as the SQL function takes them. */
  public final Map<String, String> getOptions() {
    return ParamText.options(required(options()));
  }

  public final S setOptions(Map<String, String> options) {
    return with(options(), ParamText.ofOptions(options));
  }

  public final boolean getVector() {
    return (Boolean) required(vector());
  }

  /** Flattens each result into an ML vector, which is what Spark's estimators take. */
  public final S setVector(boolean vector) {
    return with(vector(), vector);
  }

  @Override
  public final Dataset<Row> transform(Dataset<?> rows) {
    String output = getOutputCol();
    List<String> columns = List.of(rows.columns());
    boolean matchesCase =
        Boolean.parseBoolean(rows.sparkSession().conf().get("spark.sql.caseSensitive"));
    require(
        columns.stream().noneMatch(matchesCase ? output::equals : output::equalsIgnoreCase),
        "Invalid outputCol '%s': the rows already have that column",
        output);
    String input = getInputCol();
    Dataset<Row> results =
        rows.withColumn(
            output, call(columns.contains(input) ? literally(input) : functions.col(input)));
    return getVector()
        ? results.withColumn(
            output,
            Flattening.toVector(literally(output), results.schema().apply(output).dataType()))
        : results;
  }

  @Override
  public final StructType transformSchema(StructType schema) {
    return transform(SparkSession.active().createDataFrame(List.<Row>of(), schema)).schema();
  }

  @Override
  public final S copy(ParamMap extra) {
    return defaultCopy(extra);
  }

  /** Saves the parameters, with a copy of every file that they name. */
  @Override
  public final MLWriter write() {
    return new StageWriter(this);
  }

  @Override
  public final void save(String path) throws IOException {
    write().save(path);
  }

  protected abstract Column call(Column input);

  protected final <T> T required(Param<T> param) {
    require(isDefined(param), "Missing parameter %s of %s", param.name(), uid);
    return getOrDefault(param);
  }

  @SuppressWarnings("unchecked")
  protected final <T> S with(Param<T> param, T value) {
    return (S) set(param, value);
  }

  /** Dots in the name are not steps into a struct. */
  private static Column literally(String name) {
    return functions.col("`" + name.replace("`", "``") + "`");
  }
}
