package io.convoy.spark;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Precision;
import io.convoy.options.Json;
import io.convoy.spark.ml.ParamText;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/**
 * A network for {@link Convoy#predict}. It is immutable: each {@code with} method returns a copy.
 */
public final class Model implements Serializable {
  private static final long serialVersionUID = 1L;

  private record Layer(String function, Weights weights, OptionMap options)
      implements Serializable {
    Column column() {
      return functions.named_struct(
          functions.lit("function"),
          functions.lit(function),
          functions.lit("weights"),
          weights.column(),
          functions.lit("options"),
          options.column());
    }

    ParamText.Layer text() {
      return new ParamText.Layer(function, weights.text(), options.values());
    }

    static Layer ofText(ParamText.Layer text) {
      return new Layer(
          text.function(), Weights.ofText(text.weights()), new OptionMap(text.options()));
    }
  }

  private interface Lazy<T> extends Supplier<T>, Serializable {}

  /** The network as the SQL function's argument, and as an ML stage's parameter. */
  private record Source(Lazy<Column> column, Lazy<String> text) implements Serializable {}

  private final Source source;
  private final OptionMap settings;

  private Model(Lazy<Column> column, Lazy<String> text) {
    this(new Source(column, text), OptionMap.EMPTY);
  }

  private Model(Source source, OptionMap settings) {
    this.source = source;
    this.settings = settings;
  }

  /** An ONNX file on any Hadoop file system. It is read when a query is analysed. */
  public static Model load(String path) {
    return new Model(() -> functions.lit(path), () -> path);
  }

  /** The bytes of an ONNX file. */
  public static Model of(byte[] onnx) {
    byte[] copy = onnx.clone();
    return new Model(() -> functions.lit(copy), () -> ParamText.ofContent(copy));
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Required for a column of images. */
  public Model withPreprocess(Preprocess preprocess) {
    return with("preprocess", preprocess);
  }

  /** Ends an ONNX model at any of its named tensors. */
  public Model withOutput(String... names) {
    return with("output", Json.of(List.of(names)));
  }

  /** Averages each result over its positions, leaving one value for each channel. */
  public Model withAveragePool() {
    return with("pool", "avg");
  }

  /** Scales each result to a length of 1. */
  public Model withL2Normalize() {
    return with("normalize", "l2");
  }

  /** The precision of every layer that does not set its own. */
  public Model withPrecision(Precision precision) {
    return with("precision", precision);
  }

  /** The shape of an input that is a flat array or an ML vector. */
  public Model withShape(int... extents) {
    return with("shape", Arrays.toString(extents));
  }

  public Model withOnError(OnError onError) {
    return with("on_error", onError);
  }

  static Model ofText(String text, OptionMap settings) {
    Model model =
        ParamText.layers(text)
            .map(layers -> stack(layers.stream().map(Layer::ofText).toList()))
            .or(() -> ParamText.content(text).map(Model::of))
            .orElseGet(() -> load(text));
    return new Model(model.source, settings);
  }

  String text() {
    return source.text.get();
  }

  Column column() {
    return source.column.get();
  }

  OptionMap settings() {
    return settings;
  }

  private Model with(String name, Object value) {
    return new Model(source, settings.with(name, value));
  }

  private static Model stack(List<Layer> layers) {
    return new Model(
        () -> functions.array(layers.stream().map(Layer::column).toArray(Column[]::new)),
        () -> ParamText.ofLayers(layers.stream().map(Layer::text).toList()));
  }

  /** Stacks layers, each of which takes the result of the one before. */
  public static final class Builder {
    private final List<Layer> layers = new ArrayList<>();

    private Builder() {}

    /** Adds what {@link Convoy#conv2d} computes. */
    public Builder conv2d(Weights weights, ConvOptions options) {
      layers.add(new Layer("conv2d", weights, options.settings()));
      return this;
    }

    /** Adds what {@link Convoy#depthwiseConv2d} computes. */
    public Builder depthwiseConv2d(Weights weights, ConvOptions options) {
      layers.add(new Layer("depthwise_conv2d", weights, options.settings()));
      return this;
    }

    public Model build() {
      require(!layers.isEmpty(), "Invalid model: it has no layers");
      return stack(List.copyOf(layers));
    }
  }
}
