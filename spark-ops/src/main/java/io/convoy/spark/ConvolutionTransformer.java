package io.convoy.spark;

import io.convoy.spark.ml.FunctionStage;
import io.convoy.spark.ml.StageReader;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/**
 * {@link Convoy#conv2d} or {@link Convoy#depthwiseConv2d} as a stage of an ML pipeline. Saving it
 * saves the weights too.
 */
public final class ConvolutionTransformer extends FunctionStage<ConvolutionTransformer> {
  private static final long serialVersionUID = 1L;

  public ConvolutionTransformer() {
    this(Identifiable.randomUID("ConvolutionTransformer"));
  }

  public ConvolutionTransformer(String uid) {
    super(uid);
    setDefault(depthwise(), false);
  }

  public static MLReader<ConvolutionTransformer> read() {
    return new StageReader<>(ConvolutionTransformer::new);
  }

  public static ConvolutionTransformer load(String path) {
    return read().load(path);
  }

  public Param<String> weights() {
    return new Param<>(uid(), "weights", "the path of a .npy file, or its content as text");
  }

  public BooleanParam depthwise() {
    return new BooleanParam(uid(), "depthwise", "whether each channel is filtered on its own");
  }

  public Weights getWeights() {
    return Weights.ofText(required(weights()));
  }

  public ConvolutionTransformer setWeights(Weights weights) {
    return with(weights(), weights.text());
  }

  public boolean getDepthwise() {
    return (Boolean) required(depthwise());
  }

  public ConvolutionTransformer setDepthwise(boolean depthwise) {
    return with(depthwise(), depthwise);
  }

  public ConvolutionTransformer setOptions(ConvOptions options) {
    return setOptions(options.settings().values());
  }

  @Override
  protected Column call(Column input) {
    return functions.call_function(
        getDepthwise() ? "convoy_depthwise_conv2d" : "convoy_conv2d",
        input,
        getWeights().column(),
        new OptionMap(getOptions()).column());
  }
}
