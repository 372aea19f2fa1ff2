package io.convoy.image.progressive;

/** The file is damaged or rare in some way, and is left to libjpeg to judge. */
final class UnusualFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private UnusualFileException() {
    super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }

  static void expect(boolean usual) {
    if (!usual) {
      throw new UnusualFileException();
    }
  }
}
