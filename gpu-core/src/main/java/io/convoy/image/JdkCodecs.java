package io.convoy.image;

import java.util.Iterator;
import java.util.List;
import javax.imageio.spi.IIORegistry;
import javax.imageio.spi.ImageReaderSpi;

/** The JDK's own readers, whichever plug-ins the application has put before them. */
final class JdkCodecs {
  static final ImageReaderSpi JPEG_READER = find("jpeg");
  static final ImageReaderSpi PNG_READER = find("png");
  static final ImageReaderSpi BMP_READER = find("bmp");
  static final ImageReaderSpi GIF_READER = find("gif");

  private JdkCodecs() {}

  /** Their classes are not exported, so the registry is the only way to them. */
  private static ImageReaderSpi find(String format) {
    Iterator<ImageReaderSpi> providers =
        IIORegistry.getDefaultInstance()
            .getServiceProviders(ImageReaderSpi.class, /* useOrdering= */ false);
    while (providers.hasNext()) {
      ImageReaderSpi provider = providers.next();
      if (provider.getClass().getModule().equals(ImageReaderSpi.class.getModule())
          && List.of(provider.getFormatNames()).contains(format)) {
        return provider;
      }
    }
    throw new IllegalStateException("Cannot find the JDK's " + format + " reader");
  }
}
