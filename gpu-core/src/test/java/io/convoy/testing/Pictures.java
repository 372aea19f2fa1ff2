package io.convoy.testing;

import io.convoy.image.PixelOrder;
import io.convoy.image.Pixels;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Random;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.plugins.jpeg.JPEGImageWriteParam;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Makes images and JPEG files for tests. */
public final class Pictures {
  private Pictures() {}

  /** Smooth colours, sharp edges and noise of the given strength. */
  public static Pixels draw(Random random, int height, int width, PixelOrder order, int noise) {
    int channels = order.bytes();
    double[] waves = random.doubles(2L * channels, 0, 0.2).toArray();
    int patch = 3 + random.nextInt(40);
    byte[] data = new byte[height * width * channels];
    for (int i = 0; i < data.length; i++) {
      int x = i / channels % width;
      int y = i / channels / width;
      double smooth =
          128 + 100 * Math.sin(waves[i % channels] * x + waves[channels + i % channels] * y);
      double level =
          smooth + ((x / patch + y / patch) % 3 - 1) * 60 + random.nextInt(2 * noise + 1) - noise;
      data[i] = (byte) Math.max(0, Math.min(255, level));
    }
    return new Pixels(height, width, order, data);
  }

  /**
   * How to write a JPEG file.
   *
   * @param restartMcus 0 for no restart markers
   * @param optimised whether its Huffman tables are its own
   */
  public record Jpeg(
      float quality, int lumaAcross, int lumaDown, int restartMcus, boolean optimised) {
    private static final String TREE = "javax_imageio_jpeg_image_1.0";

    /** From a grey or BGR image. */
    public byte[] of(Pixels pixels) throws IOException {
      BufferedImage image =
          new BufferedImage(
              pixels.width(),
              pixels.height(),
              pixels.order() == PixelOrder.GREY
                  ? BufferedImage.TYPE_BYTE_GRAY
                  : BufferedImage.TYPE_3BYTE_BGR);
      byte[] data = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
      System.arraycopy(pixels.data(), 0, data, 0, data.length);

      ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
      JPEGImageWriteParam settings = new JPEGImageWriteParam(Locale.ROOT);
      settings.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
      settings.setCompressionQuality(quality);
      settings.setOptimizeHuffmanTables(optimised);
      IIOMetadata metadata =
          writer.getDefaultImageMetadata(new ImageTypeSpecifier(image), settings);
      IIOMetadataNode tree = (IIOMetadataNode) metadata.getAsTree(TREE);
      if (pixels.order() != PixelOrder.GREY) {
        IIOMetadataNode luma = (IIOMetadataNode) tree.getElementsByTagName("componentSpec").item(0);
        luma.setAttribute("HsamplingFactor", Integer.toString(lumaAcross));
        luma.setAttribute("VsamplingFactor", Integer.toString(lumaDown));
      }
      if (restartMcus > 0) {
        IIOMetadataNode restarts = new IIOMetadataNode("dri");
        restarts.setAttribute("interval", Integer.toString(restartMcus));
        IIOMetadataNode markers =
            (IIOMetadataNode) tree.getElementsByTagName("markerSequence").item(0);
        markers.insertBefore(restarts, markers.getFirstChild());
      }
      metadata.setFromTree(TREE, tree);

      ByteArrayOutputStream file = new ByteArrayOutputStream();
      try (ImageOutputStream out = new MemoryCacheImageOutputStream(file)) {
        writer.setOutput(out);
        writer.write(null, new IIOImage(image, null, metadata), settings);
      } finally {
        writer.dispose();
      }
      return file.toByteArray();
    }
  }

  /** A JPEG file with an EXIF orientation added. */
  public static byte[] turned(byte[] jpeg, int orientation) {
    byte[] exif =
        HexFormat.of()
            .parseHex("ffe100224578696600004d4d002a00000008000101120003000000010000000000000000");
    exif[29] = (byte) orientation;
    return ByteBuffer.allocate(jpeg.length + exif.length)
        .put(jpeg, 0, 2)
        .put(exif)
        .put(jpeg, 2, jpeg.length - 2)
        .array();
  }

  /** Samples as Spark's images hold them, blue first. */
  public static byte[] blueFirst(Pixels image) {
    byte[] data = image.data().clone();
    for (int i = 0; image.order() == PixelOrder.RGB && i < data.length; i += 3) {
      data[i] = image.data()[i + 2];
      data[i + 2] = image.data()[i];
    }
    return data;
  }
}
