package io.convoy.image;

import java.awt.Dimension;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.awt.image.IndexColorModel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import javax.imageio.metadata.IIOMetadata;
import org.w3c.dom.Element;

/** The first frame of a GIF file, in its place on the screen. */
final class GifFile extends ImageFile {
  private final Rectangle frame;
  private final Dimension screen;

  GifFile(byte[] file) throws IOException {
    super(JdkCodecs.GIF_READER, new ByteStream(file));
    IIOMetadata metadata = reader.getImageMetadata(0);
    Element descriptor =
        (Element) metadata.getAsTree(metadata.getNativeMetadataFormatName()).getFirstChild();
    frame =
        new Rectangle(
            Integer.parseInt(descriptor.getAttribute("imageLeftPosition")),
            Integer.parseInt(descriptor.getAttribute("imageTopPosition")),
            reader.getWidth(0),
            reader.getHeight(0));
    ByteBuffer header = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    screen = frame.union(new Rectangle(header.getChar(6), header.getChar(8))).getSize();
  }

  @Override
  Dimension size() {
    return screen;
  }

  @Override
  BufferedImage read() throws IOException {
    BufferedImage image = super.read();
    int transparent = ((IndexColorModel) image.getColorModel()).getTransparentPixel();
    return Rasters.onCanvas(image, frame.getLocation(), screen, Math.max(0, transparent));
  }
}
