package io.convoy.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import javax.imageio.ImageIO;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorsTest extends SparkTest {
  private static final Weights RGB_SUM = Weights.of(new float[] {1, 1, 1}, 1, 3, 1, 1);

  /** W is weights of shape [2, 1, 1, 3]. No query here is run. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          convoy_conv2d(x) | Invalid number of arguments, 1: expected (input, weights[, options])
          convoy_conv2d(id, W) | Invalid input type int: expected an encoded image
          convoy_conv2d(x, x.data) | Invalid weights: it must be a constant
          convoy_conv2d(x, 5) | Invalid weights of type int: expected nested arrays
          convoy_conv2d(x, array(array(1, 2))) | Invalid weights [1, 2]: expected four positive extents
          convoy_conv2d(x, array(array(array(array(1), array(1, 2))))) | lengths differ, 1 and 2
          convoy_conv2d(x, 'no-such-file.npy') | Cannot read 'no-such-file.npy'
          convoy_conv2d(image, W) | it has 3 channels, but weights [2, 1, 1, 3] in 1 group(s) take 1
          convoy_conv2d(convoy_conv2d(x, W), W) | Layer 2: Invalid input shape [2, ?, ?]: it has 2 channels
          convoy_conv2d(x.data, W) | Invalid input shape [?]: a convolution takes [channels, height, width]
          convoy_conv2d(x.data, W, map('shape', '[1, 5, 2]')) | Invalid input width 2: with padding [0, 0], it is smaller than the kernel, which spans 3
          convoy_conv2d(x, W, 'stride=2') | Invalid options of type string: expected a map
          convoy_conv2d(x, W, map('strides', '2')) | Unknown option 'strides': expected one of activation, algorithm, bias
          convoy_conv2d(x, W, map('stride', '0')) | Invalid stride 0: it must be from 1
          convoy_conv2d(x, W, map('stride', '1.5')) | Invalid stride '1.5': expected an integer or [height, width]
          convoy_conv2d(x, W, map('padding', '[1, 2, 3]')) | Invalid padding '[1, 2, 3]': expected valid, same
          convoy_conv2d(x, W, map('bias', '[1]')) | Invalid bias [1]: it needs one value for each of the 2 output channels
          convoy_conv2d(x, W, map('groups', '3')) | Invalid groups 3: it must be positive and divide
          convoy_conv2d(x, W, map('activation', 'relu); abort(')) | Invalid activation 'relu); abort(': expected one of
          convoy_conv2d(x, W, map('activation', 'clip:2,1')) | the lower bound 2.0 exceeds the upper bound 1.0
          convoy_conv2d(x, W, map('precision', 'fp8')) | Invalid precision 'fp8': expected one of fp32, tf32, fp16
          convoy_conv2d(x, W, map('on_error', 'skip')) | Invalid on_error 'skip': expected one of fail, null
          convoy_conv2d(x, W, map('algorithm', 'winograd', 'stride', '2')) | Cannot use algorithm winograd: the stride must be 1, not [2, 2]
          convoy_conv2d(x, array(array(array(array(1)), array(array(1)))), map('algorithm', 'depthwise')) | each filter must read one channel, and these read 2
          convoy_depthwise_conv2d(image, W) | its 3 channels must divide the 2 filters
          convoy_conv2d(convoy_quantize(x, map('scale', '1')), W) | a quantised tensor needs weight_scale, output_scale and requantize
          convoy_conv2d(x, W, map('weight_scale', '1', 'output_scale', '1')) | Missing option requantize
          convoy_quantize(x, map('scale', '1', 'zero_point', '-1')) | Invalid zero point -1: uint8 holds 0 to 255
          convoy_dequantize(x) | dequantize takes a quantised tensor
          """)
  void faultsInAQueryFailAtAnalysis(String call, String message) {
    Dataset<Row> rows = tensors().selectExpr("*", "X'00' AS image");
    assertThatThrownBy(() ->
            rows.selectExpr(
                call.replace(
                    "W", "array(array(array(array(1, 2, 3))), array(array(array(4, 5, 6))))")))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aModelNeedsToBeToldHowToPreprocessImages() {
    Model model = Model.builder().conv2d(RGB_SUM, ConvOptions.DEFAULTS).build();
    assertThatThrownBy(
            () -> spark.sql("SELECT X'00' AS image").select(Convoy.predict(col("image"), model)))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContainingAll("Missing option preprocess", "imagenet, none");
  }

  @Test
  void anUnreadableImageFailsByNameOrBecomesACountedNull(@TempDir Path folder) throws IOException {
    ImageIO.write(
        new BufferedImage(2, 2, BufferedImage.TYPE_INT_RGB),
        "png",
        folder.resolve("good.png").toFile());
    Files.writeString(folder.resolve("bad.jpg"), "confidential");
    Dataset<Row> files = spark.read().format("binaryFile").load(folder.toString());

    assertThatThrownBy(() -> files.select(Convoy.conv2d(col("content"), RGB_SUM)).collect())
        .hasMessageContainingAll("not a JPEG", "bad.jpg", "on_error")
        .hasMessageNotContaining("confidential");

    // The outer call's choice reaches the inner one.
    Column outer =
        Convoy.conv2d(
            Convoy.conv2d(col("content"), RGB_SUM),
            Weights.of(new float[] {1}, 1, 1, 1, 1),
            ConvOptions.DEFAULTS.onError(OnError.NULL));
    Dataset<Row> lenient = files.select(col("path"), outer);
    assertThat(lenient.collectAsList())
        .hasSize(2)
        .allMatch(row -> row.isNullAt(1) == row.getString(0).endsWith("bad.jpg"));
    assertThat(metric(lenient, "numBadRows")).isOne();
  }

  @Test
  void aMisshapenRowDoesNotHarmItsNeighbours() {
    double[] three = {1, 2, 3};
    Row holed = RowFactory.create(List.of(3, 1, 1), Arrays.asList(1f, null, 3f));
    Dataset<Row> rows =
        tensors(
                tensor(three, 3, 1, 1),
                tensor(three, 3, 2, 1),
                tensor(three, 1, 3, 1),
                tensor(three, -3, -1, 1),
                holed,
                tensor(three, 3, 1, 1))
            .coalesce(1);

    List<Row> results =
        rows.select(
                Convoy.conv2d(col("x"), RGB_SUM, ConvOptions.DEFAULTS.onError(OnError.NULL))
                    .getField("data")
                    .getItem(0))
            .collectAsList();

    assertThat(results)
        .extracting(row -> row.get(0))
        .containsExactly(6f, null, null, null, null, 6f);
    assertThatThrownBy(() -> rows.select(Convoy.conv2d(col("x"), RGB_SUM)).collect())
        .hasMessageContaining("shape [3, 2, 1] needs 6 values, but there are 3");
  }
}
