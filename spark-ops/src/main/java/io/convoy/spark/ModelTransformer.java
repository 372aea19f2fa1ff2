package io.convoy.spark;

import io.convoy.spark.ml.FunctionStage;
import io.convoy.spark.ml.StageReader;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Column;

/** {@link Convoy#predict} as a stage of an ML pipeline. Saving it saves the model too. */
public final class ModelTransformer extends FunctionStage<ModelTransformer> {
  private static final long serialVersionUID = 1L;

  public ModelTransformer() {
    this(Identifiable.randomUID("ModelTransformer"));
  }

  public ModelTransformer(String uid) {
    super(uid);
  }

  public static MLReader<ModelTransformer> read() {
    return new StageReader<>(ModelTransformer::new);
  }

  public static ModelTransformer load(String path) {
    return read().load(path);
  }

  public Param<String> model() {
    return new Param<>(uid(), "model", "the path of an ONNX file, or a model as text");
  }

  /** The model with its options. */
  public Model getModel() {
    return Model.ofText(required(model()), new OptionMap(getOptions()));
  }

  /** Sets the model, and replaces the options by the model's. */
  public ModelTransformer setModel(Model model) {
    return with(model(), model.text()).setOptions(model.settings().values());
  }

  @Override
  protected Column call(Column input) {
    return Convoy.predict(input, getModel());
  }
}
