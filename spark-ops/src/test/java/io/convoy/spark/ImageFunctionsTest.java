package io.convoy.spark;

import static java.awt.image.BufferedImage.TYPE_3BYTE_BGR;
import static java.awt.image.BufferedImage.TYPE_4BYTE_ABGR;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class ImageFunctionsTest extends SparkTest {
  private static final Column CONTENT = col("content");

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

  private static List<Row> structs(Dataset<Row> rows, Column column) {
    return rows.select(column).collectAsList().stream().map(row -> row.<Row>getAs(0)).toList();
  }
}
