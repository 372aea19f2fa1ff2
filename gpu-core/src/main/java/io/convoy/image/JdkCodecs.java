package io.convoy.image;

import java.util.Iterator;
import java.util.List;
import javax.imageio.spi.IIORegistry;
import javax.imageio.spi.ImageReaderSpi;
import javax.imageio.spi.ImageReaderWriterSpi;
import javax.imageio.spi.ImageWriterSpi;

/** The JDK's own codecs, whichever plug-ins the application has put before them. */
final class JdkCodecs {
  static final ImageReaderSpi JPEG_READER = find(ImageReaderSpi.class, "jpeg");
  static final ImageReaderSpi PNG_READER = find(ImageReaderSpi.class, "png");
  static final ImageReaderSpi BMP_READER = find(ImageReaderSpi.class, "bmp");
  static final ImageReaderSpi GIF_READER = find(ImageReaderSpi.class, "gif");
  static final ImageWriterSpi JPEG_WRITER = find(ImageWriterSpi.class, "jpeg");

  private JdkCodecs() {}

  /** Their classes are not exported, so the registry is the only way to them. */
  private static <T extends ImageReaderWriterSpi> T find(Class<T> kind, String format) {
    Iterator<T> providers =
        IIORegistry.getDefaultInstance().getServiceProviders(kind, /* useOrdering= */ false);
    while (providers.hasNext()) {
      T provider = providers.next();
      if (provider.getClass().getModule().equals(kind.getModule())
          && List.of(provider.getFormatNames()).contains(format)) {
        return provider;
      }
    }
    throw new IllegalStateException("Cannot find the JDK's " + format + " " + kind.getSimpleName());
  }
}
