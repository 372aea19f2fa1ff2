package io.convoy.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.graph.Algorithm;
import io.convoy.graph.Precision;
import io.convoy.graph.Requantization;
import io.convoy.graph.Window;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.testing.Numbers;
import io.convoy.testing.Reference;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each function computes, for each kind of input. */
class FunctionsTest extends SparkTest {
  private static final Reference LAYER = Reference.square(3, 5, 3, 1, 1);

  private final double[] filters = Numbers.gaussian(random, LAYER.weightCount());
  private final Weights weights = weights(filters, LAYER.weightsShape());
  private final ConvOptions padded = ConvOptions.DEFAULTS.padding(1);

  @Test
  void rowsOfMixedSizesKeepTheirOrderTheirOtherColumnsAndTheirNulls() {
    Row[] rows = new Row[200];
    for (int i = 0; i < rows.length; i++) {
      rows[i] =
          i % 9 == 4
              ? null
              : tensor(
                  Numbers.gaussian(random, 3 * (3 + i % 4) * (3 + i % 5)), 3, 3 + i % 4, 3 + i % 5);
    }
    ConvOptions options = padded.bias(1, 2, 3, 4, 5).activation("relu");

    List<Row> results =
        tensors(rows).withColumn("y", Convoy.conv2d(col("x"), weights, options)).collectAsList();

    assertThat(results)
        .extracting(row -> row.getInt(0))
        .isEqualTo(IntStream.range(0, 200).boxed().toList());
    for (int i = 0; i < rows.length; i++) {
      Row result = results.get(i).getStruct(2);
      if (rows[i] == null) {
        assertThat(result).isNull();
        continue;
      }
      assertThat(data(results.get(i).getStruct(1))).isEqualTo(data(rows[i]));
      assertThat(shape(result)).containsExactly(5, 3 + i % 4, 3 + i % 5);
      double[] expected =
          Numbers.relu(
              LAYER.apply(
                  data(rows[i]), 3 + i % 4, 3 + i % 5, filters, new double[] {1, 2, 3, 4, 5}));
      assertThat(Numbers.error(data(result), expected)).isLessThan(1e-5);
    }
  }

  @ParameterizedTest
  @ValueSource(
      ints = {
        BufferedImage.TYPE_3BYTE_BGR,
        BufferedImage.TYPE_4BYTE_ABGR,
        BufferedImage.TYPE_BYTE_GRAY
      })
  void encodedImagesAndSparksImageStructAreBothRgb(int type, @TempDir Path folder)
      throws IOException {
    BufferedImage image = new BufferedImage(7, 6, type);
    random.nextBytes(((DataBufferByte) image.getRaster().getDataBuffer()).getData());
    ImageIO.write(image, "png", folder.resolve("a.png").toFile());
    int bands = image.getRaster().getNumBands();
    double[] rgb =
        IntStream.range(0, 3 * 42)
            .mapToDouble(i -> image.getRaster().getSample(i % 7, i / 7 % 6, i / 42 % bands))
            .toArray();
    double[] expected = LAYER.apply(rgb, 6, 7, filters, new double[5]);

    Row encoded =
        only(
            spark.read().format("binaryFile").load(folder.toString()),
            Convoy.conv2d(col("content"), weights, padded));
    Row struct =
        only(
            spark.read().format("image").load(folder.toString()),
            Convoy.conv2d(col("image"), weights, padded));

    assertThat(Numbers.error(data(encoded), expected)).isLessThan(1e-5);
    assertThat(data(struct)).isEqualTo(data(encoded));
  }

  @Test
  void sqlTakesNestedLiteralsAndNpyFiles(@TempDir Path folder) throws IOException {
    Path file =
        Files.write(
            folder.resolve("it's [w].npy"), Npy.write(Tensor.of(Shape.of(1, 1, 1, 2), 1, 10)));
    String image = "array(array(array(1, 2, 3), array(4, 5, 6)))";

    Row literal =
        spark
            .sql(
                "SELECT convoy_conv2d("
                    + image
                    + ", array(array(array(array(1.0, 10.0)))), map('bias', '[0.5]')) FROM range(1)")
            .first()
            .getStruct(0);
    Row loaded =
        spark
            .sql(
                "SELECT convoy_conv2d(" + image + ", ?, map('padding', 'same')) FROM range(1)",
                new Object[] {file.toString()})
            .first()
            .getStruct(0);

    assertThat(data(literal)).containsExactly(21.5, 32.5, 54.5, 65.5);
    assertThat(data(loaded))
        .as("the odd pixel of padding is on the right")
        .containsExactly(21, 32, 3, 54, 65, 6);
  }

  @Test
  void flatArraysAndMlVectorsTakeAShape() {
    List<Row> rows =
        List.of(
            RowFactory.create(
                List.of(0.0, 2.0, 0.0, 4.0),
                Vectors.dense(0, 2, 0, 4),
                Vectors.sparse(4, new int[] {1, 3}, new double[] {2, 4})));
    StructType schema =
        StructType.fromDDL("flat array<double>")
            .add("dense", SQLDataTypes.VectorType())
            .add("sparse", SQLDataTypes.VectorType());
    for (String name : schema.fieldNames()) {
      Column doubled =
          Convoy.conv2d(
              col(name),
              Weights.of(new float[][][][] {{{{2}}}}),
              ConvOptions.DEFAULTS.shape(1, 2, 2));
      assertThat(data(only(spark.createDataFrame(rows, schema), doubled)))
          .as(name)
          .containsExactly(0, 4, 0, 8);
    }
  }

  @Test
  void channelsLastIsTheTransposeOfChannelsFirst() {
    double[] chw = Numbers.gaussian(random, 3 * 20);
    double[] hwc = IntStream.range(0, 60).mapToDouble(i -> chw[i % 3 * 20 + i / 3]).toArray();
    double[] expected = LAYER.apply(chw, 4, 5, filters, new double[5]);

    Row result =
        only(
            tensors(tensor(hwc, 4, 5, 3)),
            Convoy.conv2d(col("x"), weights, padded.layout(Layout.HWC)));

    assertThat(shape(result)).containsExactly(4, 5, 5);
    assertThat(
            Numbers.error(
                data(result),
                IntStream.range(0, 100).mapToDouble(i -> expected[i % 5 * 20 + i / 5]).toArray()))
        .isLessThan(1e-5);
  }

  @Test
  void ceilKeepsAnOverhangingWindowAndOutputPaddingExtendsATransposedResult() {
    Dataset<Row> row = tensors(tensor(new double[] {1, 2, 3, 4, 5}, 1, 1, 5));
    Weights pair = Weights.of(new float[] {1, 10}, 1, 1, 1, 2);
    ConvOptions strided = ConvOptions.DEFAULTS.stride(1, 2);

    assertThat(data(only(row, Convoy.conv2d(col("x"), pair, strided)))).containsExactly(21, 43);
    assertThat(
            data(only(row, Convoy.conv2d(col("x"), pair, strided.rounding(Window.Rounding.CEIL)))))
        .containsExactly(21, 43, 5);
    assertThat(
            data(
                only(row, Convoy.conv2d(col("x"), pair, strided.transposed().outputPadding(0, 1)))))
        .containsExactly(1, 10, 2, 20, 3, 30, 4, 40, 5, 50, 0);
  }

  @ParameterizedTest
  @EnumSource(names = {"INDIRECT", "GEMM", "WINOGRAD"})
  void eachAlgorithmCanBeForced(Algorithm algorithm) {
    double[] input = Numbers.gaussian(random, 3 * 9 * 10);
    Row result =
        only(
            tensors(tensor(input, 3, 9, 10)),
            Convoy.conv2d(col("x"), weights, padded.algorithm(algorithm)));
    assertThat(Numbers.error(data(result), LAYER.apply(input, 9, 10, filters, new double[5])))
        .isLessThan(1e-5);
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 3, 1})
  void theDepthMultiplierFollowsFromEachRow(int channels) {
    Reference depthwise = Reference.square(channels, 6, 3, 1, 1).grouped(channels);
    double[] taps = Numbers.gaussian(random, 54);
    double[] input = Numbers.gaussian(random, channels * 30);
    Row result =
        only(
            tensors(tensor(input, channels, 5, 6)),
            Convoy.depthwiseConv2d(col("x"), weights(taps, 6, 1, 3, 3), padded));
    assertThat(Numbers.error(data(result), depthwise.apply(input, 5, 6, taps, new double[6])))
        .isLessThan(1e-5);
  }

  @Test
  void quantisedTensorsGoThroughTheirOwnColumnType() {
    Dataset<Row> quantized =
        tensors(tensor(new double[] {-100, -0.25, 0.25, 0.75, 2, 500}, 1, 1, 6))
            .select(Convoy.quantize(col("x"), QuantizeOptions.uint8(0.5f, 10)).as("q"))
            .localCheckpoint();
    Row stored = quantized.first().getStruct(0);
    assertThat(stored.<byte[]>getAs("data")).containsExactly(0, 10, 10, 12, 14, 255);
    assertThat(List.of(stored.get(2), stored.get(3), stored.get(4)))
        .containsExactly("uint8", 0.5f, 10);

    ConvOptions options =
        ConvOptions.DEFAULTS
            .weightScale(1)
            .weightZeroPoint(1)
            .quantizedBias(2)
            .requantize(Requantization.Mode.ACL, 1, 3)
            .activation("relu6");
    Column convolved =
        Convoy.depthwiseConv2d(col("q"), Weights.of(new int[] {3}, 1, 1, 1, 1), options);
    assertThat(data(only(quantized, Convoy.dequantize(convolved))))
        .containsExactly(0, 1, 1, 3, 5, 6);
  }

  @Test
  void aModelNestedCallsAndSeparateCallsAgreeExactly() {
    Reference second = Reference.square(5, 4, 1, 2, 0);
    double[] more = Numbers.gaussian(random, 20);
    double[] input = Numbers.gaussian(random, 3 * 36);
    Dataset<Row> rows = tensors(tensor(input, 3, 6, 6));
    ConvOptions relu = padded.activation("relu");
    Function<Column, Column> last =
        x -> Convoy.conv2d(x, weights(more, 4, 5, 1, 1), ConvOptions.DEFAULTS.stride(2));
    Model model =
        Model.builder()
            .conv2d(weights, relu)
            .conv2d(weights(more, 4, 5, 1, 1), ConvOptions.DEFAULTS.stride(2))
            .build();

    Dataset<Row> nested = rows.select(last.apply(Convoy.conv2d(col("x"), weights, relu)));
    Dataset<Row> chained =
        rows.withColumn("y", Convoy.conv2d(col("x"), weights, relu)).select(last.apply(col("y")));
    double[] separate =
        data(
            only(
                rows.select(Convoy.conv2d(col("x"), weights, relu).as("y")).localCheckpoint(),
                last.apply(col("y"))));

    assertThat(
            Numbers.error(
                separate,
                second.apply(
                    Numbers.relu(LAYER.apply(input, 6, 6, filters, new double[5])),
                    6,
                    6,
                    more,
                    new double[4])))
        .isLessThan(1e-5);
    assertThat(data(only(rows, Convoy.predict(col("x"), model)))).isEqualTo(separate);
    for (Dataset<Row> query : List.of(nested, chained)) {
      assertThat(data(query.collectAsList().get(0).getStruct(0))).isEqualTo(separate);
      assertThat(operators(query)).hasSize(1);
    }
  }

  @Test
  void nestedCallsMayDifferInLayoutAndPrecision() {
    Dataset<Row> rows = tensors(tensor(Numbers.gaussian(random, 3 * 4 * 3), 3, 4, 3));
    Column inner = Convoy.conv2d(col("x"), weights, padded.precision(Precision.FP16));
    Function<Column, Column> outer = x -> Convoy.conv2d(x, weights, padded.layout(Layout.HWC));
    assertThat(data(only(rows, outer.apply(inner))))
        .isEqualTo(data(only(rows.select(inner.as("y")).localCheckpoint(), outer.apply(col("y")))));
  }

  @Test
  void aNullLiteralGivesNull() {
    assertThat(
            spark
                .range(1)
                .select(Convoy.conv2d(lit(null), weights), expr("id"))
                .first()
                .isNullAt(0))
        .isTrue();
  }
}
