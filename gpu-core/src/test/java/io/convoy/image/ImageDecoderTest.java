package io.convoy.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.convoy.tensor.BadInputException;
import io.convoy.testing.Numbers;
import io.convoy.testing.OutsideData;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImageDecoderTest {
  private final ImageDecoder decoder = new ImageDecoder(1_000_000);

  @ParameterizedTest
  @CsvSource({
    "1, 2, 123456",
    "2, 2, 321654",
    "3, 2, 654321",
    "4, 2, 456123",
    "5, 3, 142536",
    "6, 3, 415263",
    "7, 3, 635241",
    "8, 3, 362514"
  })
  void orientationsTurnThePictureUpright(int orientation, int height, String expected) {
    Pixels turned =
        new Pixels(2, 3, PixelOrder.GREY, "123456".getBytes(StandardCharsets.US_ASCII))
            .oriented(orientation);
    assertThat(turned.height()).isEqualTo(height);
    assertThat(turned.data()).asString(StandardCharsets.US_ASCII).isEqualTo(expected);
  }

  @Test
  void everyExifOrientationOfOnePhotoDecodesAlike() throws IOException {
    Path folder = OutsideData.path("image-forms/exif-orientation");
    ImageDecoder large = new ImageDecoder(10_000_000);
    double[] upright = rgb(large.decode(Files.readAllBytes(folder.resolve("Landscape_1.jpg"))));
    for (int orientation = 2; orientation <= 8; orientation++) {
      // Each file has its own number drawn on it, and was compressed separately.
      assertThat(
              Numbers.error(
                  rgb(
                      large.decode(
                          Files.readAllBytes(folder.resolve("Landscape_" + orientation + ".jpg")))),
                  upright))
          .isLessThan(0.1);
    }
  }

  @Test
  void sixteenBitsAreScaledAndAlphaIsPassedOver() throws IOException {
    BufferedImage deep = new BufferedImage(4, 1, BufferedImage.TYPE_USHORT_GRAY);
    deep.getRaster().setSamples(0, 0, 4, 1, 0, new int[] {0x0100, 0x8000, 0xFFFF, 0x00FF});
    assertThat(rgb(decoder.decode(encode(deep, "png"))))
        .containsExactly(1, 1, 1, 128, 128, 128, 255, 255, 255, 1, 1, 1);

    BufferedImage translucent = new BufferedImage(1, 1, BufferedImage.TYPE_INT_ARGB);
    translucent.setRGB(0, 0, 0x10_0A141E);
    assertThat(rgb(decoder.decode(encode(translucent, "png")))).containsExactly(10, 20, 30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jpeg", "png", "bmp", "tiff", "gif"})
  void aTruncatedFileIsRefusedRatherThanFilledIn(String format) throws IOException {
    BufferedImage noise = new BufferedImage(64, 64, BufferedImage.TYPE_3BYTE_BGR);
    new Random(1).nextBytes(((DataBufferByte) noise.getRaster().getDataBuffer()).getData());
    byte[] whole = encode(noise, format);
    assertThat(decoder.decode(whole).width()).isEqualTo(64);
    assertThatThrownBy(() -> decoder.decode(Arrays.copyOf(whole, whole.length * 2 / 3)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("damaged");
  }

  @Test
  void premultipliedColoursAreRestored() throws IOException {
    BufferedImage image = new BufferedImage(1, 1, BufferedImage.TYPE_4BYTE_ABGR_PRE);
    image.getRaster().setPixel(0, 0, new int[] {10, 20, 30, 51});
    assertThat(rgb(Rasters.of(image))).containsExactly(50, 100, 150);
  }

  @Test
  void aCmykJpegInsideATiffIsRefusedRatherThanInverted() throws IOException {
    byte[] file =
        Files.readAllBytes(OutsideData.path("image-forms/pillow/tiff_strip_cmyk_jpeg.tif"));
    assertThatThrownBy(() -> decoder.decode(file)).hasMessageContaining("CMYK JPEG");
  }

  @Test
  void refusalsNameTheCauseAndNeverTheContent() throws IOException {
    assertThatThrownBy(() -> decoder.decode(new byte[0])).hasMessageContaining("empty");
    assertThatThrownBy(() -> decoder.decode("my secret".getBytes(StandardCharsets.UTF_8)))
        .hasMessageContaining("not a JPEG")
        .hasMessageNotContaining("secret");
    byte[] large = encode(new BufferedImage(2000, 1000, BufferedImage.TYPE_BYTE_BINARY), "png");
    assertThatThrownBy(() -> decoder.decode(large))
        .hasMessageContainingAll("2000 x 1000", "maxPixels");
  }

  private static double[] rgb(Pixels image) {
    PixelOrder order = image.order();
    return IntStream.range(0, 3 * image.height() * image.width())
        .mapToDouble(i -> image.data()[i / 3 * order.bytes() + order.offsetOf(i % 3)] & 0xFF)
        .toArray();
  }

  private static byte[] encode(BufferedImage image, String format) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    assertThat(ImageIO.write(image, format, bytes)).isTrue();
    return bytes.toByteArray();
  }
}
