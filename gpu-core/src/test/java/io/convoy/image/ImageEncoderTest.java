package io.convoy.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.convoy.testing.Pictures;
import java.awt.color.ColorSpace;
import java.awt.color.ICC_Profile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ImageEncoderTest {
  private final ImageEncoder png = new ImageEncoder(ImageFormat.PNG, 95);
  private final ImageEncoder jpeg = new ImageEncoder(ImageFormat.JPEG, 95);
  private final Random random = new Random(1);

  @ParameterizedTest
  @EnumSource
  void imageIoReadsEverySampleOfAPngBack(PixelOrder order) throws IOException {
    for (int[] size : new int[][] {{1, 1}, {1, 70}, {70, 1}, {33, 47}, {300, 500}}) {
      for (int changeOneIn : new int[] {1, 3, 200, Integer.MAX_VALUE}) {
        byte[] data = new byte[size[0] * size[1] * order.bytes()];
        for (int i = 0; i < data.length; i++) {
          data[i] = (byte) (random.nextInt(changeOneIn) == 0 ? random.nextGaussian() * 40 : 7);
        }
        Pixels image = new Pixels(size[0], size[1], order, data);
        assertThat(read(png.encode(image))).isEqualTo(redFirst(image));
      }
    }
  }

  @Test
  void aFlatPngIsSmall() {
    assertThat(png.encode(new Pixels(1000, 1000, PixelOrder.GREY, new byte[1_000_000])))
        .hasSizeLessThan(10_000);
  }

  @ParameterizedTest
  @EnumSource
  void aJpegIsCloseToItsImageAndShrinksWithQuality(PixelOrder order) throws IOException {
    byte[] data = new byte[41 * 57 * order.bytes()];
    for (int i = 0; i < data.length; i++) {
      int pixel = i / order.bytes();
      int channel = i % order.bytes();
      data[i] = (byte) (channel == 3 ? 255 : pixel % 57 + pixel / 57 + 70 * channel);
    }
    Pixels image = new Pixels(41, 57, order, data);
    int[] read = read(jpeg.encode(image));
    int[] expected = redFirst(image);
    int colours = Math.min(3, order.bytes());
    assertThat(read).hasSize(41 * 57 * colours);
    assertThat(IntStream.range(0, read.length))
        .allMatch(i -> Math.abs(read[i] - expected[i / colours * order.bytes() + i % colours]) < 4);
    assertThat(new ImageEncoder(ImageFormat.JPEG, 20).encode(image))
        .hasSizeLessThan(jpeg.encode(image).length);
  }

  @ParameterizedTest
  @EnumSource(names = {"GREY", "BGR"})
  void aJpegHasThePixelsOfLibjpegs(PixelOrder order) throws IOException {
    for (int side = 1; side <= 34; side++) {
      Pixels image = Pictures.draw(random, side, 1 + random.nextInt(200), order, 25);
      // The JDK scales its tables in floating point, which is exact for these.
      for (int quality : new int[] {25, 50, 75, 100}) {
        assertSameAsLibjpeg(image, quality);
      }
    }
    // Several runs of units, the last line of which spans more than one.
    for (int[] size : new int[][] {{333, 500}, {20, 9001}, {9002, 20}}) {
      assertSameAsLibjpeg(Pictures.draw(random, size[0], size[1], order, 25), 75);
    }
  }

  @Test
  void theLargestCoefficientsSurvive() throws IOException {
    byte[] data = new byte[64 * 64];
    for (int i = 0; i < data.length; i++) {
      int period = 1 + i / 64 / 8;
      data[i] = (byte) (i % 64 / period % 2 == 0 ? 0 : 255);
    }
    assertSameAsLibjpeg(new Pixels(64, 64, PixelOrder.GREY, data), 100);
  }

  @Test
  void transparencyIsNeverDroppedForJpeg() {
    assertThatThrownBy(() -> jpeg.encode(new Pixels(1, 1, PixelOrder.BGRA, new byte[4])))
        .hasMessageContaining("transparency");
  }

  @Test
  void aProfileIsCarriedButNotAppliedAndMustFitTheColours() {
    byte[] linear = ICC_Profile.getInstance(ColorSpace.CS_LINEAR_RGB).getData();
    byte[] profile = Arrays.copyOf(linear, 150_000);
    Pixels colour = new Pixels(1, 1, PixelOrder.RGB, new byte[] {90, 90, 90});
    for (ImageEncoder encoder : new ImageEncoder[] {png, jpeg}) {
      byte[] file = encoder.encode(colour, profile);
      assertThat(ImageDecoder.profile(file)).isEqualTo(profile);
      assertThat(new ImageDecoder(1).decode(file).data()).containsExactly(90, 90, 90);
      byte[] grey = encoder.encode(new Pixels(1, 1, PixelOrder.GREY, new byte[1]), profile);
      assertThat(ImageDecoder.profile(grey)).isEmpty();
    }
  }

  private static void assertSameAsLibjpeg(Pixels image, int quality) throws IOException {
    assertThat(read(new ImageEncoder(ImageFormat.JPEG, quality).encode(image)))
        .as("%d x %d at %d", image.width(), image.height(), quality)
        .isEqualTo(read(new Pictures.Jpeg(quality / 100f, 2, 2, 0, false).of(image)));
  }

  private static int[] read(byte[] file) throws IOException {
    var raster = ImageIO.read(new ByteArrayInputStream(file)).getRaster();
    return raster.getPixels(0, 0, raster.getWidth(), raster.getHeight(), (int[]) null);
  }

  private static int[] redFirst(Pixels image) {
    int size = image.order().bytes();
    return IntStream.range(0, image.data().length)
        .map(i -> i % size == 3 ? i : i - i % size + image.order().offsetOf(i % size))
        .map(i -> image.data()[i] & 0xFF)
        .toArray();
  }
}
