package io.convoy.spark;

import static java.awt.image.BufferedImage.TYPE_3BYTE_BGR;
import static java.awt.image.BufferedImage.TYPE_4BYTE_ABGR;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.convoy.graph.image.ImageFilter;
import io.convoy.image.Interpolation;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.testing.OnnxBuilder;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ml.image.ImageSchema;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageFunctionsTest extends SparkTest {
  private static final Column CONTENT = col("content");

  @Test
  void decodeGivesSparksImageStructOrATensor() {
    BufferedImage picture = new BufferedImage(2, 1, TYPE_4BYTE_ABGR);
    picture.getRaster().setPixels(0, 0, 2, 1, new int[] {200, 100, 50, 7, 0, 255, 0, 255});
    Dataset<Row> file = files(Drawings.file(picture, "png"));

    Row rgb = only(file, Convoy.decode(CONTENT));

    assertThat(rgb.schema().simpleString()).isEqualTo(ImageSchema.columnSchema().simpleString());
    assertThat(rgb.mkString(" ")).contains(" 1 2 3 16 ");
    assertThat(bytes(rgb)).containsExactly(50, 100, 200, 0, 255, 0);
    assertThat(bytes(only(file, Convoy.decode(CONTENT, DecodeOptions.RGBA))))
        .containsExactly(50, 100, 200, 7, 0, 255, 0, 255);
    assertThat(bytes(only(file, Convoy.decode(CONTENT, DecodeOptions.GREY))))
        .containsExactly(124, 150);
    assertThat(data(only(file, Convoy.decode(CONTENT, DecodeOptions.UNCHANGED))))
        .containsExactly(200, 0, 100, 255, 50, 0, 7, 255);

    BufferedImage deep = new BufferedImage(1, 1, BufferedImage.TYPE_USHORT_GRAY);
    deep.getRaster().setSample(0, 0, 0, 40_000);
    Column tensor = Convoy.decode(CONTENT, DecodeOptions.GREY.asTensor());
    assertThat(data(only(files(Drawings.file(deep, "png")), tensor))).containsExactly(40_000);
  }

  @Test
  void aFilteredFileEqualsAPlainCorrelationAndKeepsItsAlpha() throws IOException {
    BufferedImage picture = Drawings.noise(7, 9, TYPE_4BYTE_ABGR, 3);
    float[][] kernel = {{0.5f, -0.25f, 1e-4f}, {1, 0.125f, -0.5f}, {0, 0.25f, 0}};
    FilterOptions replicating = FilterOptions.DEFAULTS.border(ImageFilter.Border.REPLICATE);
    Column filtered = Convoy.encode(Convoy.filter(CONTENT, kernel, replicating));

    int[] actual =
        Drawings.samples(
            files(Drawings.file(picture, "png")).select(filtered).first().<byte[]>getAs(0));

    int[] source = Drawings.samples(picture);
    assertThat(actual).hasSameSizeAs(source);
    for (int i = 0; i < source.length; i++) {
      double sum = 0;
      for (int tap = 0; tap < 9; tap++) {
        int y = Math.max(0, Math.min(6, i / 36 + tap / 3 - 1));
        int x = Math.max(0, Math.min(8, i / 4 % 9 + tap % 3 - 1));
        sum += kernel[tap / 3][tap % 3] * source[(y * 9 + x) * 4 + i % 4];
      }
      assertThat((double) actual[i])
          .isCloseTo(i % 4 == 3 ? source[i] : Math.max(0, Math.min(255, sum)), within(0.501));
    }
  }

  @Test
  void resizeScalesTheShorterSideAndCropsTheCentre() {
    BufferedImage picture = new BufferedImage(6, 2, BufferedImage.TYPE_BYTE_GRAY);
    picture.getRaster().setPixels(0, 0, 6, 2, IntStream.range(0, 12).toArray());
    ResizeOptions options = ResizeOptions.DEFAULTS.size(4).method(Interpolation.NEAREST).crop(2, 4);
    assertThat(bytes(only(files(Drawings.file(picture, "png")), Convoy.resize(CONTENT, options))))
        .containsExactly(2, 2, 3, 3, 8, 8, 9, 9);
  }

  @Test
  void toImageScalesARangeOrMakesAMask() {
    Dataset<Row> rows = tensors(tensor(new double[] {-2, 0.2, 1, -1, 0.6, 9}, 3, 1, 2));
    assertThat(bytes(only(rows, Convoy.toImage(col("x"), ToImageOptions.DEFAULTS.range(-1, 1)))))
        .containsExactly(204, 255, 0, 255, 0, 153);
    assertThat(bytes(only(rows, Convoy.toImage(col("x"), ToImageOptions.DEFAULTS.argmax()))))
        .containsExactly(1, 2);
  }

  @Test
  void innerCallsInheritOnErrorFromEncode() {
    Dataset<Row> rows = files(Drawings.file("png", 1), new byte[3]);
    Column blurred = Convoy.filter(Convoy.decode(CONTENT), "box:3");
    Dataset<Row> query =
        rows.select(Convoy.encode(blurred, EncodeOptions.PNG.onError(OnError.NULL)));
    assertThat(query.collectAsList()).map(row -> row.isNullAt(0)).containsExactly(false, true);
    assertThat(operators(query)).hasSize(1);
    assertThatThrownBy(rows.select(Convoy.encode(blurred))::collectAsList)
        .hasMessageContaining("not a JPEG");
  }

  @Test
  void everyFunctionDescribesItselfWithAnExampleThatIsValid(@TempDir Path folder)
      throws IOException {
    files().withColumn("path", lit("")).createOrReplaceTempView("photos");
    Path filters = folder.resolve("filters.npy");
    Files.write(filters, Npy.write(Tensor.of(Shape.of(1, 3, 1, 1), 1, 2, 3)));
    OnnxBuilder onnx = new OnnxBuilder();
    Path model = folder.resolve("resnet50.onnx");
    onnx.write(model, onnx.node("GlobalAveragePool", onnx.input("x", 1, 3, -1, -1)));

    assertThat(spark.sql("SHOW FUNCTIONS LIKE 'convoy_*'").collectAsList())
        .hasSizeGreaterThan(12)
        .allSatisfy(function -> {
          String name = function.getString(0);
          String help = spark.sql("DESCRIBE FUNCTION EXTENDED " + name).collectAsList().toString();
          assertThat(help).contains("Usage: " + name + "(", "Arguments:");
          String example = help.substring(help.indexOf("> SELECT") + 2, help.lastIndexOf(';'));
          assertThat(spark.sql(example.replaceAll("\\w+\\.(npy|onnx)", folder + "/$0")).columns())
              .hasSize(1);
        });
  }

  @Test
  void encodeWritesSparksImageStruct() throws IOException {
    Dataset<Row> image =
        spark.sql(
            "SELECT named_struct('height', 1, 'width', 2, 'nChannels', 4, 'data', X'0102030405060708') AS image FROM range(1)");
    assertThat(Drawings.samples(image.select(Convoy.encode(col("image"))).first().<byte[]>getAs(0)))
        .containsExactly(3, 2, 1, 4, 7, 6, 5, 8);
    assertThatThrownBy(() -> image.select(Convoy.encode(col("image"), EncodeOptions.JPEG)).first())
        .hasMessageContaining("it has transparency");
    assertThatThrownBy(
            () -> image.select(Convoy.encode(col("image"), EncodeOptions.JPEG.quality(0))))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining("Invalid quality 0");
  }

  @Test
  void imageInfoDescribesAFileOrSaysWhyItIsUnreadable() {
    byte[] jpeg = Drawings.file(Drawings.noise(40, 30, TYPE_3BYTE_BGR, 1), "jpeg");
    Dataset<Row> files =
        files(
            jpeg,
            Drawings.file(Drawings.noise(2, 3, TYPE_4BYTE_ABGR, 1), "png"),
            Arrays.copyOf(jpeg, jpeg.length - 100),
            "....ftypheic....".getBytes(StandardCharsets.US_ASCII),
            new byte[0],
            null);

    List<Row> infos = structs(files, Convoy.imageInfo(CONTENT));

    assertThat(infos.subList(0, 2))
        .containsExactly(
            RowFactory.create("jpeg", 40, 30, 3, 8, null),
            RowFactory.create("png", 2, 3, 4, 8, null));
    assertThat(infos.get(2).mkString(" ")).startsWith("jpeg 40 30 3 8").contains("damaged");
    assertThat(infos.get(3).mkString(" ")).startsWith("heic null").contains("HEIC files are not");
    assertThat(infos.get(4).mkString(" ")).startsWith("null null").contains("empty");
    assertThat(infos.get(5)).isNull();
    assertThat(structs(files, Convoy.imageHeader(CONTENT)).get(2)).isEqualTo(infos.get(0));
  }

  private Dataset<Row> files(byte[]... contents) {
    return spark.createDataFrame(
        Stream.of(contents).map(content -> RowFactory.create((Object) content)).toList(),
        StructType.fromDDL("content binary"));
  }

  private static int[] bytes(Row image) {
    byte[] data = image.getAs("data");
    return IntStream.range(0, data.length).map(i -> data[i] & 0xFF).toArray();
  }

  private static List<Row> structs(Dataset<Row> rows, Column column) {
    return rows.select(column).collectAsList().stream().map(row -> row.<Row>getAs(0)).toList();
  }
}
