package io.convoy.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.testing.Numbers;
import io.convoy.testing.OnnxBuilder;
import io.convoy.testing.OnnxRuntime;
import io.convoy.testing.OutsideData;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** ONNX models through a DataFrame. */
class PredictTest extends SparkTest {
  private final OnnxBuilder onnx = new OnnxBuilder();

  @TempDir Path folder;

  @Test
  void outputsBecomeArraysTensorsOrAStructAndAnyTensorCanBeOne() throws Exception {
    String features = onnx.node("Relu", onnx.convNorm(onnx.input("x", -1, 3, -1, -1), 3, 6, 3, 1));
    String scores = onnx.node("Flatten", onnx.node("GlobalAveragePool", features));
    Path file = onnx.write(folder.resolve("m.onnx"), features, scores);
    Model model = Model.load(file.toString());
    double[] input = Numbers.gaussian(random, 3 * 5 * 7);
    Dataset<Row> rows = tensors(tensor(input, 3, 5, 7));
    List<double[]> expected;
    try (OnnxRuntime reference = new OnnxRuntime(file)) {
      expected = reference.run(Numbers.tensor(input, 3, 5, 7));
    }
    double length = Math.sqrt(Arrays.stream(expected.get(1)).map(value -> value * value).sum());

    Row both = only(rows, Convoy.predict(col("x"), Model.of(Files.readAllBytes(file))));
    Row embedding =
        rows.select(
                Convoy.predict(
                    col("x"), model.withOutput(features).withAveragePool().withL2Normalize()))
            .first();

    assertThat(both.schema().fieldNames()).containsExactly(features, scores);
    assertThat(shape(both.getStruct(0))).containsExactly(6, 5, 7);
    assertThat(Numbers.error(data(both.getStruct(0)), expected.get(0))).isLessThan(1e-5);
    assertThat(Numbers.error(floats(both, 1), expected.get(1))).isLessThan(1e-5);
    assertThat(
            Numbers.error(
                floats(embedding, 0),
                Arrays.stream(expected.get(1)).map(value -> value / length).toArray()))
        .isLessThan(1e-5);
    Row info = only(spark.range(1).toDF(), Convoy.modelInfo(model));
    assertThat(info.<Row>getList(2))
        .extracting(port -> port.getString(0) + List.copyOf(port.getList(1)))
        .containsExactly(features + "[1, 6, -1, -1]", scores + "[1, 6]");
  }

  @Test
  void severalInputsAreAStructMatchedByName() throws IOException {
    Model model =
        Model.load(
            onnx.write(
                    folder.resolve("m.onnx"),
                    onnx.node("Sub", onnx.input("a", 1, 2), onnx.input("b", 1, 2)))
                .toString());
    Dataset<Row> rows =
        spark
            .range(0, 40, 1, 1)
            .select(
                Convoy.predict(
                    struct(expr("array(1, id)").as("b"), expr("array(3 * id, 0.5)").as("a")),
                    model));
    assertThat(rows.collectAsList())
        .extracting(row -> floats(row, 0))
        .containsExactlyElementsOf(
            IntStream.range(0, 40).mapToObj(id -> new double[] {3 * id - 1, 0.5 - id}).toList());
  }

  @Test
  void everyUnsupportedNodeIsListedAtOnceOnTheDriver() throws IOException {
    String x = onnx.input("x", 1, 3, 8, 8);
    String pad =
        onnx.node("Pad", Map.of("mode", "symmetric"), x, onnx.integers(0, 0, 1, 1, 0, 0, 1, 1));
    String fine = onnx.node("Relu", x);
    String last =
        onnx.node(
            "Det",
            onnx.node(
                "Relu", Map.of("leak", 1), onnx.node("Add", pad, onnx.node("NonZero", fine))));
    Model model = Model.load(onnx.write(folder.resolve("m.onnx"), last).toString());

    assertRefused(
        model,
        "Pad '" + pad + "': its mode is 'symmetric'",
        "NonZero 'nonzero",
        "its attribute leak is not supported",
        "Det '" + last + "': the operator is not supported");
    assertThat(tensors().select(Convoy.predict(col("x"), model.withOutput(fine))).count()).isZero();
    assertRefused(model.withOutput("fc"), "Invalid output 'fc'", "model_info");
  }

  @Test
  void aFileThatIsNotAModelIsCalledWhatItIs() throws IOException {
    byte[] whole =
        Files.readAllBytes(
            onnx.write(
                folder.resolve("m.onnx"), onnx.convNorm(onnx.input("x", 1, 3, 8, 8), 3, 8, 3, 1)));
    assertRefused(Model.of(Arrays.copyOf(whole, whole.length / 2)), "damaged or cut short");
    assertRefused(
        Model.of("version https://git-lfs.github.com/spec/v1\n".getBytes(StandardCharsets.UTF_8)),
        "Git LFS pointer");
    assertRefused(
        Model.of("PK\3\4 archive/data.pkl".getBytes(StandardCharsets.UTF_8)), "PyTorch checkpoint");
    assertRefused(Model.of(new byte[0]), "empty");
  }

  @Test
  void externalWeightsStayInsideTheModelsFolder() throws IOException {
    Path inside = Files.createDirectories(folder.resolve("my model"));
    Path secret = Files.write(folder.resolve("secret"), new byte[8]);
    Files.write(inside.resolve("w.bin"), Tensor.of(Shape.of(2), 10, 20).bytes().array());
    Files.createSymbolicLink(inside.resolve("link"), secret);

    assertThat(
            floats(
                spark
                    .range(1)
                    .select(Convoy.predict(expr("array(1, 2)"), adding(inside, "w.bin")))
                    .first(),
                0))
        .containsExactly(11, 22);
    for (String location : List.of("../secret", secret.toString(), "file:" + secret, "link")) {
      assertRefused(adding(inside, location), "the model's folder");
    }
  }

  @Test
  void topKBreaksTiesByIndexAndPutsNanLast() {
    Function<Column, String> show =
        column -> spark.range(1).select(column.cast("string")).first().getString(0);
    Column scores = expr("array(float('NaN'), 1, 3, 1, -2)");
    assertThat(show.apply(Convoy.topK(scores, 9).getField("index"))).isEqualTo("[2, 1, 3, 4, 0]");
    TopKOptions options =
        TopKOptions.DEFAULTS
            .activation(TopKOptions.Activation.SOFTMAX)
            .labels(List.of("it's \"a\"", "b", "c", "d"));
    assertThat(show.apply(Convoy.topK(expr("array(1000, 1000, 1000, 1000)"), 1, options)))
        .isEqualTo("[{0, it's \"a\", 0.25}]");
    assertThatThrownBy(() -> show.apply(Convoy.topK(scores, 1, options)))
        .hasStackTraceContaining("there are 4, but 5 scores");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 40, 1000})
  void topKEqualsAStableSort(int k) {
    double[] values = {Double.NaN, 1 / 0.0, -1 / 0.0, 0.0, -0.0, 1e-45, -3, -2, 2, 3};
    Row[] rows = new Row[100];
    Arrays.setAll(
        rows,
        n -> tensor(random.ints(n, 0, values.length).mapToDouble(i -> values[i]).toArray(), n));
    Column indices = Convoy.topK(col("x.data"), k).getField("index");
    for (Row row : tensors(rows).select(col("x.data"), indices).collectAsList()) {
      double[] scores = floats(row, 0);
      assertThat(row.<Integer>getList(1))
          .isEqualTo(
              IntStream.range(0, scores.length)
                  .boxed()
                  .sorted(Comparator.comparingDouble(i -> -scores[i] + 0.0))
                  .limit(k)
                  .toList());
    }
  }

  /** The preprocessed photos come out of an identity model, and go into both engines. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SqueezeNet_fp16.onnx | 2e-2 | {"resize": 256, "crop": 224, "channels": "bgr", "mean": [103.939, 116.779, 123.68]}
          mnist-8.onnx | 1e-4 | {"resize": [28, 28], "channels": "grey", "std": 255}
          shufflenet-v2-12-int8.onnx | 2e-2 | imagenet
          super_resolution.onnx | 1e-4 | {"resize": [224, 224], "channels": "grey", "std": 255}
          ultraface-version-RFB-320.onnx | 1e-4 | {"resize": [240, 320], "mean": 127, "std": 128}
          ultraface-version-slim-320_without_postprocessing.onnx | 1e-4 | {"resize": [240, 320], "mean": 127, "std": 128}
          yunet_n_320_320.onnx | 1e-4 | {"letterbox": 320, "channels": "bgr"}
          yunet_n_dynamic.onnx | 1e-4 | {"crop": [192, 288], "channels": "bgr"}
          """)
  void publishedModelsMatchOnnxRuntimeOnPhotos(String name, double tolerance, String preprocess)
      throws Exception {
    compareOnPhotos(OutsideData.path("models/" + name), tolerance, preprocess);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"resnet18_pretrained.onnx", "resnet50_pretrained.onnx"})
  void pretrainedResNetsMatchOnnxRuntimeOnPhotos(String name) throws Exception {
    Path file = Path.of(System.getProperty("convoy.test.models"), name);
    assumeTrue(Files.exists(file), "No exported models");
    compareOnPhotos(file, 1e-4, "imagenet");
  }

  private void compareOnPhotos(Path file, double tolerance, String preprocess) throws Exception {
    Path identity =
        onnx.write(
            folder.resolve("identity.onnx"), onnx.node("Identity", onnx.input("x", 1, -1, -1, -1)));
    Function<Path, Column> predict =
        model ->
            Convoy.predict(
                col("content"),
                Model.load(model.toString()).withPreprocess(Preprocess.of(preprocess)));
    List<Row> rows =
        spark
            .read()
            .format("binaryFile")
            .option("pathGlobFilter", "*7.jpg")
            .load(OutsideData.path("photos").toString())
            .select(predict.apply(identity), predict.apply(file))
            .collectAsList();
    assertThat(rows).hasSizeGreaterThan(3);
    double worst = 0;
    try (OnnxRuntime reference = new OnnxRuntime(file)) {
      for (Row row : rows) {
        List<double[]> expected =
            reference.run(
                Numbers.tensor(
                    data(row.getStruct(0)),
                    shape(row.getStruct(0)).stream().mapToInt(n -> n).toArray()));
        for (int i = 0; i < expected.size(); i++) {
          Row holder = expected.size() == 1 ? row : row.getStruct(1);
          int at = expected.size() == 1 ? 1 : i;
          // ONNX Runtime's own sigmoid errs by about 3e-8, which swamps YuNet's scores near zero.
          double rms =
              Math.sqrt(
                  Arrays.stream(expected.get(i))
                      .map(value -> value * value)
                      .average()
                      .orElseThrow());
          double error =
              Numbers.error(
                  holder.get(at) instanceof Row tensor ? data(tensor) : floats(holder, at),
                  expected.get(i));
          worst = Math.max(worst, error * Math.min(1, rms / 1e-3));
        }
      }
    }
    System.out.printf(
        Locale.ROOT,
        "%s: worst error %.1e over %d photos%n",
        file.getFileName(),
        worst,
        rows.size());
    assertThat(worst).isLessThan(tolerance);
  }

  private static Model adding(Path folder, String location) throws IOException {
    OnnxBuilder builder = new OnnxBuilder();
    return Model.load(
        builder
            .write(
                folder.resolve("m.onnx"),
                builder.node("Add", builder.input("x", 1, 2), builder.external(location, 2)))
            .toString());
  }

  private void assertRefused(Model model, String... parts) {
    assertThatThrownBy(() -> tensors().select(Convoy.predict(col("x"), model)))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContainingAll(parts);
  }
}
