package io.convoy.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.image.progressive.ProgressiveJpeg;
import io.convoy.testing.OutsideData;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Random;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.junit.jupiter.api.Test;

/** The reference is libjpeg's own reading of the progressive file. */
class ProgressiveJpegTest {
  private final Random random = new Random(5);

  @Test
  void recodingKeepsEverySampleAtEverySizeAndQuality() throws IOException {
    for (int i = 0; i < 60; i++) {
      byte[] file = progressive(1 + random.nextInt(70), 1 + random.nextInt(70), i % 10 / 9f);
      assertThat(samples(ProgressiveJpeg.asSequential(file).orElseThrow()))
          .isEqualTo(samples(file));
    }
  }

  @Test
  void recodingKeepsEverySampleOfOutsideFiles() throws IOException {
    Path folder = OutsideData.path("image-forms");
    for (String line : Files.readAllLines(folder.resolve("INDEX.tsv"))) {
      if (line.matches(".*\tprogressive .*\tok")) {
        byte[] file = Files.readAllBytes(folder.resolve(line.substring(0, line.indexOf('\t'))));
        assertThat(ProgressiveJpeg.asSequential(file)).as(line).isPresent();
        assertThat(samples(ProgressiveJpeg.asSequential(file).get())).isEqualTo(samples(file));
      }
    }
  }

  @Test
  void aChangedFileIsLeftToLibjpegOrRecodedAsLibjpegReadsIt() throws IOException {
    byte[] whole = progressive(20, 30, 0.8f);
    int recoded = 0;
    for (int i = 0; i < 2000; i++) {
      byte[] file = whole.clone();
      int at = 2 + random.nextInt(file.length - 2);
      file[at] = (byte) (file[at] ^ (1 << random.nextInt(8)));
      Optional<byte[]> sequential = ProgressiveJpeg.asSequential(file);
      if (sequential.isPresent()) {
        recoded++;
        assertThat(samplesIfValid(sequential.get()))
            .as("byte " + at)
            .isEqualTo(samplesIfValid(file));
      }
    }
    assertThat(recoded).isBetween(100, 1900);
  }

  private byte[] progressive(int height, int width, float quality) throws IOException {
    byte[] data = new byte[height * width * (random.nextInt(3) == 0 ? 1 : 3)];
    int noise = 1 << random.nextInt(9);
    for (int i = 0; i < data.length; i++) {
      data[i] = (byte) (i / 50 + random.nextInt(noise));
    }
    BufferedImage image = Rasters.imageOf(data, height, width);
    ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
    ImageWriteParam param = writer.getDefaultWriteParam();
    param.setProgressiveMode(ImageWriteParam.MODE_DEFAULT);
    param.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
    param.setCompressionQuality(quality);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (MemoryCacheImageOutputStream out = new MemoryCacheImageOutputStream(file)) {
      writer.setOutput(out);
      writer.write(null, new IIOImage(image, null, null), param);
    }
    return file.toByteArray();
  }

  private static byte[] samplesIfValid(byte[] file) {
    try {
      return samples(file);
    } catch (IOException | IllegalArgumentException e) {
      return new byte[0];
    }
  }

  private static byte[] samples(byte[] file) throws IOException {
    ImageReader reader = JdkCodecs.JPEG_READER.createReaderInstance();
    reader.setInput(new JpegSegments(ByteBuffer.wrap(file)).withoutMetadata());
    return Rasters.bytesOf(reader.readRaster(0, null));
  }
}
