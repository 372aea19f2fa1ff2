package io.convoy.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.convoy.engine.Batch;
import io.convoy.engine.RowPart;
import io.convoy.graph.Graph;
import io.convoy.graph.Precision;
import io.convoy.image.ImageDecoder;
import io.convoy.image.Interpolation;
import io.convoy.image.PixelOrder;
import io.convoy.image.Pixels;
import io.convoy.image.Preprocessing;
import io.convoy.options.Options;
import io.convoy.options.PreprocessOption;
import io.convoy.tensor.Tensor;
import io.convoy.testing.OnnxBuilder;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreprocessTest {
  @TempDir Path folder;

  /** The checksums are of what Pillow 13 and torchvision make of the same pattern. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          333 | 500 | {"resize": 256, "crop": 224} | [3, 224, 224] | 2891706804
          500 | 333 | {"resize": 235, "crop": 224, "method": "bicubic"} | [3, 224, 224] | 258262542
          37 | 52 | {"resize": [80, 91], "method": "bicubic"} | [3, 80, 91] | 723464792
          37 | 52 | {"resize": [80, 91]} | [3, 80, 91] | 3143236610
          900 | 1201 | {"resize": 31} | [3, 31, 41] | 189493253
          100 | 70 | {"resize": [30, 49], "method": "nearest"} | [3, 30, 49] | 65212228
          20 | 41 | {"crop": [25, 30]} | [3, 25, 30] | 1508801566
          120 | 90 | {"resize": 40, "channels": "grey"} | [1, 53, 40] | 601443942
          50 | 60 | {"resize": [50, 33], "channels": "bgr"} | [3, 50, 33] | 2591604345
          90 | 200 | {"letterbox": 64} | [3, 64, 64] | 2141757108
          53 | 37 | {"resize": [20, 31], "method": "bicubic"} | [3, 20, 31] | 3874370805
          200 | 60 | {"resize": 40, "crop": 32} | [3, 32, 32] | 507962091
          """)
  void pixelsEqualPillows(int height, int width, String option, String shape, long checksum)
      throws IOException {
    Tensor result = run(option, pattern(height, width));
    CRC32 crc = new CRC32();
    result.values().forEach(level -> crc.update((int) level));
    assertThat(result.shape()).hasToString(shape);
    assertThat(crc.getValue()).isEqualTo(checksum);
  }

  @Test
  void imagenetNormalisesEachChannel() throws IOException {
    Tensor result = run("imagenet", new Pixels(1, 1, PixelOrder.BGR, new byte[] {0, 51, -1}));
    assertThat(new double[] {result.get(0), result.get(224 * 224), result.get(2 * 224 * 224)})
        .containsExactly(
            new double[] {(1 - 0.485) / 0.229, (0.2 - 0.456) / 0.224, -0.406 / 0.225},
            within(1e-6));
  }

  @Test
  void unchangedKeepsEveryBandAndEveryBit() throws IOException {
    BufferedImage deep = new BufferedImage(2, 1, BufferedImage.TYPE_USHORT_GRAY);
    deep.getRaster().setPixels(0, 0, 2, 1, new int[] {257, 65535});
    ByteArrayOutputStream png = new ByteArrayOutputStream();
    ImageIO.write(deep, "png", png);
    assertThat(
            run(
                    "{'channels': 'unchanged', 'mean': 1}",
                    new RowPart.OfFile(png.toByteArray(), new ImageDecoder(100)))
                .values())
        .containsExactly(256.0, 65534.0);
    Pixels translucent = new Pixels(1, 2, PixelOrder.BGRA, new byte[] {1, 2, 3, 4, 5, 6, 7, 8});
    assertThat(run("{'channels': 'unchanged'}", translucent).values())
        .containsExactly(3.0, 7.0, 2.0, 6.0, 1.0, 5.0, 4.0, 8.0);
  }

  @Test
  void timmAndHuggingFaceConfigsAreRead() throws IOException {
    Path timm =
        Files.writeString(
            folder.resolve("config.json"),
            "\uFEFF{\"pretrained_cfg\": {\"input_size\": [3, 224, 224], \"interpolation\": \"bicubic\", \"crop_pct\": 0.95,\r\n \"mean\": [1, 2, 3], \"std\": [4, 5, 6]}}");
    List<Double> mean = List.of(1.0, 2.0, 3.0);
    List<Double> std = List.of(4.0, 5.0, 6.0);
    assertThat(parse(timm.toString()))
        .isEqualTo(
            new Preprocessing(
                List.of(235),
                Interpolation.BICUBIC,
                List.of(224, 224),
                Preprocessing.Framing.CENTRE,
                Preprocessing.Colours.RGB,
                1 / 255.0,
                mean,
                std));

    String common = "{'image_mean': [1, 2, 3], 'image_std': [4, 5, 6], 'resample': 3, ";
    assertThat(parse(common + "'size': 224, 'crop_pct': 0.875}"))
        .isEqualTo(
            new Preprocessing(
                List.of(256),
                Interpolation.BICUBIC,
                List.of(224, 224),
                Preprocessing.Framing.CENTRE_DOWN,
                Preprocessing.Colours.RGB,
                1 / 255.0,
                mean,
                std));
    assertThat(parse(common + "'size': 224}").resize()).containsExactly(224, 224);
    assertThat(
            parse(
                    common
                        + "'size': {'shortest_edge': 256}, 'do_center_crop': true, 'crop_size': {'height': 200, 'width': 100}}")
                .crop())
        .containsExactly(200, 100);
    assertThatThrownBy(
            () -> parse(common + "'size': {'shortest_edge': 800, 'longest_edge': 1333}}"))
        .hasMessageContaining("longest_edge");
    assertThatThrownBy(() -> parse("{'resize': 5,\n}")).hasMessageContaining("at line 2");
    assertThatThrownBy(() -> parse("{'resise': 5}"))
        .hasMessageContaining("Unknown option 'resise'");
  }

  private static Preprocessing parse(String option) {
    return PreprocessOption.parse(option.replace('\'', '"'), Options::readLocal).orElseThrow();
  }

  private static Pixels pattern(int height, int width) {
    byte[] data = new byte[3 * height * width];
    LongStream.range(0, data.length).forEach(i -> data[(int) i] = (byte) (i * i / 7 + i * 31));
    return new Pixels(height, width, PixelOrder.RGB, data);
  }

  private Tensor run(String option, Pixels image) throws IOException {
    return run(option, new RowPart.OfImage(image));
  }

  /** Behind an image of another size, which shares the launch where the result's size is fixed. */
  private Tensor run(String option, RowPart image) throws IOException {
    OnnxBuilder onnx = new OnnxBuilder();
    Path identity =
        onnx.write(
            folder.resolve("identity.onnx"), onnx.node("Identity", onnx.input("x", 1, -1, -1, -1)));
    try (Batch batch =
        Runs.batch(
            new Graph(parse(option), Runs.graph(Runs.read(identity), Precision.FP32).ops()))) {
      Stream.of(new RowPart.OfImage(pattern(11, 13)), image)
          .forEach(part -> batch.add(List.of(part)));
      batch.start();
      return Runs.results(batch, 1).get(0);
    }
  }
}
