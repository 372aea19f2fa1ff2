package io.convoy.spark;

import static io.convoy.tensor.Checks.require;

import io.convoy.graph.Precision;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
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
  }

  private final List<Layer> layers;
  private final OptionMap settings;

  private Model(List<Layer> layers, OptionMap settings) {
    this.layers = layers;
    this.settings = settings;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Required for a column of images. */
  public Model withPreprocess(Preprocess preprocess) {
    return with("preprocess", preprocess);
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

  Column column() {
    return functions.array(layers.stream().map(Layer::column).toArray(Column[]::new));
  }

  OptionMap settings() {
    return settings;
  }

  private Model with(String name, Object value) {
    return new Model(layers, settings.with(name, value));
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
      return new Model(List.copyOf(layers), OptionMap.EMPTY);
    }
  }
}
