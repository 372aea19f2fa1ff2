package io.convoy.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.convoy.tensor.BadInputException;
import io.convoy.tensor.Layout;
import io.convoy.testing.Numbers;
import io.convoy.testing.OutsideData;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.IndexColorModel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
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
  void sixteenBitsAreScaledAndAlphaIsKept() throws IOException {
    BufferedImage deep = new BufferedImage(4, 1, BufferedImage.TYPE_USHORT_GRAY);
    deep.getRaster().setSamples(0, 0, 4, 1, 0, new int[] {0x0100, 0x8000, 0xFFFF, 0x00FF});
    assertThat(rgb(decoder.decode(encode(deep, "png"))))
        .containsExactly(1, 1, 1, 128, 128, 128, 255, 255, 255, 1, 1, 1);

    BufferedImage translucent = new BufferedImage(1, 1, BufferedImage.TYPE_INT_ARGB);
    translucent.setRGB(0, 0, 0x10_0A141E);
    assertThat(decoder.decode(encode(translucent, "png")).data()).containsExactly(30, 20, 10, 16);
    assertThat(values(decoder.decodeBands(encode(deep, "png"))))
        .containsExactly(256.0, 32768.0, 65535.0, 255.0);
    assertThat(decoder.decodeDeep(encode(deep, "png")).orElseThrow().opaque()).isEqualTo(65535);
    assertThat(decoder.decodeDeep(encode(translucent, "png"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"jpeg", "png", "bmp", "tiff", "gif"})
  void aTruncatedFileIsRefusedRatherThanFilledIn(String format) throws IOException {
    byte[] whole = encode(noise(), format);
    assertThat(decoder.decode(whole).width()).isEqualTo(64);
    assertThatThrownBy(() -> decoder.decode(Arrays.copyOf(whole, whole.length * 2 / 3)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("damaged");
  }

  @Test
  void premultipliedColoursAreRestored() throws IOException {
    BufferedImage image = new BufferedImage(1, 1, BufferedImage.TYPE_4BYTE_ABGR_PRE);
    image.getRaster().setPixel(0, 0, new int[] {10, 20, 30, 51});
    assertThat(rgb(Rasters.toPixels(image, null))).containsExactly(50, 100, 150);
  }

  @Test
  void aPaletteGivesItsColoursOrItsIndices() throws IOException {
    int[] colours = {0x80_102030, 0x00_405060, 0xFF_708090};
    BufferedImage image =
        new BufferedImage(
            3,
            1,
            BufferedImage.TYPE_BYTE_INDEXED,
            new IndexColorModel(8, 3, colours, 0, true, -1, DataBuffer.TYPE_BYTE));
    image.getRaster().setPixels(0, 0, 3, 1, new int[] {2, 0, 1});
    byte[] file = encode(image, "png");
    assertThat(decoder.decode(file).data()).asHexString().isEqualTo("908070FF3020108060504000");
    assertThat(values(decoder.decodeBands(file))).containsExactly(2.0, 0.0, 1.0);
    assertThat(ImageDecoder.header(file)).isEqualTo(new ImageInfo(1, 3, 4, 8));
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "1, 5", "2, 5"})
  void everyBandOfAFloatTiffKeepsItsValues(int planarConfiguration, int bands) {
    // 3 x 2 pixels, stored a quarter turn from upright, with one strip for each plane.
    int strips = planarConfiguration == 2 ? bands : 1;
    int stripBytes = 24 * bands / strips;
    int[][] tags = {
      {256, 3, 1, 3},
      {257, 3, 1, 2},
      {258, 3, 1, 32},
      {262, 3, 1, 1},
      {273, 4, strips, strips == 1 ? 300 : 200},
      {274, 3, 1, 6},
      {277, 3, 1, bands},
      {279, 4, strips, strips == 1 ? stripBytes : 250},
      {284, 3, 1, planarConfiguration},
      {338, 3, 1, 0},
      {339, 3, 1, 3}
    };
    ByteBuffer file = ByteBuffer.allocate(300 + 24 * bands).order(ByteOrder.LITTLE_ENDIAN);
    file.putInt(0x2A4949).putInt(8).putShort((short) tags.length);
    for (int[] tag : tags) {
      file.putShort((short) tag[0]).putShort((short) tag[1]).putInt(tag[2]).putInt(tag[3]);
    }
    for (int band = 0; band < bands; band++) {
      file.putInt(200 + 4 * band, 300 + band * stripBytes).putInt(250 + 4 * band, stripBytes);
      for (int pixel = 0; pixel < 6; pixel++) {
        int index = strips == 1 ? pixel * bands + band : band * 6 + pixel;
        file.putFloat(300 + 4 * index, 100 * band + pixel - 2.5f);
      }
    }

    int[] storedPixel = {3, 0, 4, 1, 5, 2};
    assertThat(values(decoder.decodeBands(file.array())))
        .isEqualTo(
            IntStream.range(0, 6 * bands)
                .mapToDouble(i -> 100 * (i % bands) + storedPixel[i / bands] - 2.5)
                .toArray());
    assertThat(decoder.decodeDeep(file.array()).isPresent()).isEqualTo(bands == 1);
    assertThat(ImageDecoder.header(file.array())).isEqualTo(new ImageInfo(3, 2, bands, 32));
    assertThatThrownBy(() -> decoder.decode(file.array())).hasMessageContaining("mode unchanged");
  }

  @Test
  void aBitmapNeedNotStateItsLength() throws IOException {
    byte[] file = encode(noise(), "bmp");
    Arrays.fill(file, 2, 6, (byte) 0);
    assertThat(decoder.decode(file).data()).isEqualTo(Rasters.bytesOf(noise().getRaster()));
  }

  @Test
  void aJpegThatLacksOnlyItsEndMarkerIsWhole() throws IOException {
    byte[] whole = encode(noise(), "jpeg");
    assertThat(decoder.decode(Arrays.copyOf(whole, whole.length - 2)).data())
        .isEqualTo(decoder.decode(whole).data());
    for (int missing = 4; missing < 200; missing++) {
      byte[] cut = Arrays.copyOf(whole, whole.length - missing);
      assertThatThrownBy(() -> decoder.decode(cut)).hasMessageContaining("damaged");
    }
  }

  @Test
  void everyOutsideFileDecodesAsItsIndexSaysAndIsRefusedWhenHalved() throws IOException {
    Path folder = OutsideData.path("image-forms");
    ImageDecoder large = new ImageDecoder(10_000_000);
    for (String line : Files.readAllLines(folder.resolve("INDEX.tsv"))) {
      String[] fields = line.split("\t", -1);
      // Only some JDKs decode arithmetic coding, and half an animation holds a whole frame.
      if (fields[5].equals("ok") && !line.matches(".*(arithmetic|Landscape|dispose|multipage).*")) {
        byte[] file = Files.readAllBytes(folder.resolve(fields[0]));
        Pixels image = large.decode(file);
        ImageInfo info = ImageDecoder.header(file);
        assertThat(image.width() + "x" + image.height())
            .as(line)
            .isEqualTo(fields[3])
            .isEqualTo(info.width() + "x" + info.height());
        try {
          // Where the second half is only metadata, the pixels are still all there.
          assertThat(large.decode(Arrays.copyOf(file, file.length / 2)).data())
              .as(line)
              .isEqualTo(image.data());
        } catch (BadInputException e) {
          assertThat(e).hasMessageStartingWith("Cannot read the image");
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jpeg", "png", "bmp", "tiff", "gif"})
  void aChangedHeaderIsReadOrRefusedAsBadInput(String format) throws IOException {
    byte[] whole = encode(noise(), format);
    Random random = new Random(3);
    int refused = 0;
    for (int i = 0; i < 150; i++) {
      byte[] changed = whole.clone();
      for (int changes = 0; changes < 3; changes++) {
        changed[random.nextInt(random.nextBoolean() ? 40 : 400)] = (byte) random.nextInt();
      }
      try {
        decoder.decode(changed);
      } catch (BadInputException e) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"heicmif1, HEIC", "avifmif1, AVIF", "mif1....avif, AVIF"})
  void formatsOfPhonesAreNamedInTheirRefusal(String brands, String name) {
    byte[] file = ("....ftyp" + brands).getBytes(StandardCharsets.US_ASCII);
    assertThatThrownBy(() -> decoder.decode(file)).hasMessageContaining(name + " files are not");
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
    byte[] vast = encode(noise(), "jpeg");
    int frame = new String(vast, StandardCharsets.ISO_8859_1).indexOf("\u00FF\u00C0");
    ByteBuffer.wrap(vast).putChar(frame + 5, (char) 65_000).putChar(frame + 7, (char) 65_000);
    assertThatThrownBy(() -> new ImageDecoder(Long.MAX_VALUE).decode(vast))
        .hasMessageContainingAll("12087 MB", "spark.executor.memory");
  }

  private static BufferedImage noise() {
    BufferedImage noise = new BufferedImage(64, 64, BufferedImage.TYPE_3BYTE_BGR);
    new Random(1).nextBytes(((DataBufferByte) noise.getRaster().getDataBuffer()).getData());
    return noise;
  }

  private static double[] values(Bands bands) {
    float[] values = new float[(int) bands.shape(Layout.HWC).size()];
    bands.writeTo(FloatBuffer.wrap(values), Layout.HWC);
    return IntStream.range(0, values.length).mapToDouble(i -> values[i]).toArray();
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
