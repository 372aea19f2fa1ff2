package io.convoy.spark;

import static java.awt.image.BufferedImage.TYPE_3BYTE_BGR;
import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.kernels.Target;
import io.convoy.spark.executor.ExecutorEngine;
import io.convoy.spark.executor.Settings;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The way that files take on a GPU, where they are decoded after Spark has reused their bytes. */
class GpuKernelsTest extends SparkTest {
  private final String usual = SparkEnv.get().conf().get(Settings.KERNELS);
  private final List<byte[]> files =
      IntStream.range(0, 60)
          .mapToObj(i -> Drawings.noise(8 + i * 7 % 50, 8 + i * 13 % 70, TYPE_3BYTE_BGR, i))
          .map(picture -> Drawings.file(picture, "jpeg"))
          .toList();

  @TempDir Path folder;

  @BeforeEach
  void writeFilesAndTakePortableKernels() throws IOException {
    Files.createDirectory(folder.resolve("photos"));
    for (int i = 0; i < files.size(); i++) {
      Files.write(folder.resolve("photos/" + i + ".jpg"), files.get(i));
    }
    use("portable");
  }

  @AfterEach
  void restoreKernels() {
    use(usual);
  }

  @Test
  void aFolderAndItsParquetTableDecodeAsImageIoDoes() throws IOException {
    String table = folder.resolve("table").toString();
    photos().select("content").write().parquet(table);

    for (Dataset<Row> rows :
        List.of(photos(), spark.read().schema("content binary").parquet(table))) {
      Dataset<Row> query = rows.selectExpr("content", "convoy_decode(content).data");
      List<Row> results = query.collectAsList();

      assertThat(results).hasSameSizeAs(files);
      for (Row row : results) {
        assertThat(row.<byte[]>getAs(1)).isEqualTo(blueFirst(row.getAs(0)));
      }
      assertThat(metric(query, "numReruns")).isZero();
    }
    assertThat(ExecutorEngine.get().context().target()).isEqualTo(Target.PORTABLE_GPU);
  }

  @Test
  void aTruncatedFileGoesBackToTheHostAndIsNull() throws IOException {
    byte[] file = files.get(5);
    Files.write(folder.resolve("photos/5.jpg"), Arrays.copyOf(file, file.length - 200));

    Dataset<Row> query =
        photos()
            .selectExpr("relative_path", "convoy_decode(content, map('on_error', 'null')).data");

    assertThat(query.collectAsList())
        .hasSameSizeAs(files)
        .filteredOn(row -> row.isNullAt(1))
        .extracting(row -> row.getString(0))
        .containsExactly("5.jpg");
    assertThat(metric(query, "numReruns")).isEqualTo(1);
  }

  private Dataset<Row> photos() {
    return spark.read().format("convoy_images").load(folder.resolve("photos").toString());
  }

  private static void use(String kernels) {
    SparkEnv.get().conf().set(Settings.KERNELS, kernels);
    ExecutorEngine.stop();
  }

  private static byte[] blueFirst(byte[] file) throws IOException {
    return ((DataBufferByte)
            ImageIO.read(new ByteArrayInputStream(file)).getRaster().getDataBuffer())
        .getData();
  }
}
