package io.convoy.tensor;

/** One row cannot be processed: an unreadable image, or a tensor of the wrong shape. */
public final class BadInputException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }
}
