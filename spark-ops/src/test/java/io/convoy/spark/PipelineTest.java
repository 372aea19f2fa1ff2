package io.convoy.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.convoy.tensor.Npy;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.testing.Numbers;
import io.convoy.testing.OnnxBuilder;
import io.convoy.testing.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ML stages. The Python package's tests load them in a new JVM and over Spark Connect. */
class PipelineTest extends SparkTest {
  private static final Weights TRIPLE = Weights.of(new float[] {3}, 1, 1, 1, 1);

  private final Dataset<Row> rows = tensors(tensor(new double[] {-1, 2}, 1, 1, 2), null);

  @TempDir Path folder;

  @Test
  void aSavedPipelineNeedsNoneOfItsFilesAndCanBeSavedOverItself() throws IOException {
    Reference layer = Reference.square(3, 5, 3, 1, 1);
    double[] filters = Numbers.gaussian(random, layer.weightCount());
    double[] input = Numbers.gaussian(random, 3 * 4 * 4);
    Path sources = Files.createDirectories(folder.resolve("my files/parts")).getParent();
    Path npy =
        Files.write(
            sources.resolve("w.npy"), Npy.write(Numbers.tensor(filters, layer.weightsShape())));
    Files.write(sources.resolve("parts/w.bin"), Tensor.of(Shape.of(1), -2).bytes().array());
    OnnxBuilder onnx = new OnnxBuilder();
    Path model =
        onnx.write(
            sources.resolve("m.onnx"),
            onnx.node("Mul", onnx.input("x", 1, 5, 4, 4), onnx.external("parts/w.bin", 1)));
    PipelineStage[] stages = {
      new ConvolutionTransformer()
          .setInputCol("x")
          .setOutputCol("convolved.x")
          .setWeights(Weights.load(npy.toString()))
          .setOptions(ConvOptions.DEFAULTS.padding(1).bias(1, 2, 3, 4, 5)),
      new ModelTransformer()
          .setInputCol("convolved.x")
          .setOutputCol("features")
          .setModel(Model.load(model.toString()))
          .setVector(true)
    };
    Dataset<Row> inputs = tensors(tensor(input, 3, 4, 4), null);
    Path saved = folder.resolve("saved 100%");

    new Pipeline().setStages(stages).fit(inputs).save(saved.toString());
    FileUtils.deleteDirectory(sources.toFile());
    PipelineModel.load(saved.toString()).write().overwrite().save(saved.toString());
    PipelineModel loaded = PipelineModel.load(saved.toString());
    FileUtils.deleteDirectory(saved.toFile());

    Dataset<Row> query = loaded.transform(inputs).select("features");
    List<Row> results = query.collectAsList();
    double[] expected = layer.apply(input, 4, 4, filters, new double[] {1, 2, 3, 4, 5});
    Arrays.setAll(expected, i -> -2 * expected[i]);
    assertThat(Numbers.error(results.get(0).<Vector>getAs(0).toArray(), expected)).isLessThan(1e-5);
    assertThat(results.get(1).isNullAt(0)).isTrue();
    assertThat(operators(query)).as("both stages in one batched program").hasSize(1);
    assertThat(loaded.transformSchema(inputs.schema()).apply("features").dataType())
        .isEqualTo(SQLDataTypes.VectorType());
  }

  @Test
  void modelsThatWereNeverFilesAreSavedToo() throws IOException {
    OnnxBuilder onnx = new OnnxBuilder();
    Path file = onnx.write(folder.resolve("m.onnx"), onnx.node("Neg", onnx.input("x", 1, 1, 1, 2)));
    Model stack =
        Model.builder()
            .conv2d(TRIPLE, ConvOptions.DEFAULTS.activation("relu"))
            .depthwiseConv2d(TRIPLE, ConvOptions.DEFAULTS.bias(1))
            .build();

    assertThat(afterSaving(Model.of(Files.readAllBytes(file)))).containsExactly(1, -2);
    assertThat(afterSaving(stack)).containsExactly(1, 19);
    assertThat(afterSaving(stack.withAveragePool())).containsExactly(10);
  }

  @Test
  void aCopyTakesOtherParameters() {
    ConvolutionTransformer stage = tripling().setDepthwise(true);
    ParamMap relu = new ParamMap().put(stage.options(), "{\"activation\": \"relu\"}");
    assertThat(data(only(stage.transform(rows, relu), col("y")))).containsExactly(0, 6);
    assertThat(data(only(stage.transform(rows), col("y")))).containsExactly(-3, 6);
  }

  /** Written out in full, because every later release must read it. */
  @Test
  void formatOneLoadsAndALaterFormatOrAChangedFileIsRefused() throws IOException {
    byte[] npy = Npy.write(Tensor.of(Shape.of(1, 1, 1, 1), 5));
    String metadata =
        """
        {"class":"io.convoy.spark.ConvolutionTransformer","timestamp":1,"sparkVersion":"4.0.1",\
        "uid":"old","paramMap":{"depthwise":false,"inputCol":"x","options":"{\\"bias\\":\\"[1]\\"}",\
        "outputCol":"y","vector":false,"weights":"convoy-0.npy"},"defaultParamMap":{},\
        "convoyFormat":1,"files":{"convoy-0.npy":"%s"}}
        """
            .formatted(DigestUtils.sha256Hex(npy));
    Path file = Files.createDirectory(folder.resolve("metadata")).resolve("part-00000");
    Files.write(Files.createDirectory(folder.resolve("data")).resolve("convoy-0.npy"), npy);

    Files.writeString(file, metadata);
    assertThat(data(only(ConvolutionTransformer.load(folder.toString()).transform(rows), col("y"))))
        .containsExactly(-4, 11);
    assertThatThrownBy(() -> ModelTransformer.load(folder.toString()))
        .hasMessageContaining("it holds a io.convoy.spark.ConvolutionTransformer");
    Map<String, String> refusals =
        Map.of(
            metadata.replace("\"convoyFormat\":1", "\"convoyFormat\":2"), "format 2",
            metadata.replace(DigestUtils.sha256Hex(npy), "00"), "has changed since it was saved",
            metadata.replace("convoy-0.npy", "../secret"), "outside its folder");
    for (Map.Entry<String, String> refusal : refusals.entrySet()) {
      Files.writeString(file, refusal.getKey());
      assertThatThrownBy(() -> ConvolutionTransformer.load(folder.toString()))
          .hasMessageContaining(refusal.getValue());
    }
  }

  @Test
  void mistakesAreNamedBeforeAnyRowIsRead() {
    assertThatThrownBy(() -> tripling().setOutputCol("ID").transformSchema(rows.schema()))
        .hasMessageContaining("already have that column");
    assertThatThrownBy(() -> tripling().setOptions(Map.of("strid", "2")).transform(rows))
        .hasMessageContaining("Unknown option 'strid'");
    assertThatThrownBy(() -> new ModelTransformer().setOutputCol("y").transform(rows))
        .hasMessageContaining("Missing parameter inputCol");
  }

  private static ConvolutionTransformer tripling() {
    return new ConvolutionTransformer().setInputCol("x").setOutputCol("y").setWeights(TRIPLE);
  }

  private double[] afterSaving(Model model) throws IOException {
    String saved = folder.resolve("stage").toString();
    ModelTransformer stage = new ModelTransformer().setInputCol("x").setOutputCol("y");
    stage.setModel(model).setVector(true).write().overwrite().save(saved);
    return ModelTransformer.load(saved).transform(rows).first().<Vector>getAs("y").toArray();
  }
}
