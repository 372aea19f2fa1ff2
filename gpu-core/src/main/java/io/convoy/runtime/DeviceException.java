package io.convoy.runtime;

import org.jspecify.annotations.Nullable;

/** OpenCL is missing or has failed. This never stands for a bad row. */
public final class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What a failure says about the context. */
  public enum Kind {
    /** Less memory may do. */
    OUT_OF_MEMORY,
    /** The same, but NVIDIA also reports a broken context in this way. */
    OUT_OF_RESOURCES,
    /** The context is not to be trusted. */
    FAULT
  }

  private final Kind kind;

  DeviceException(String message) {
    this(Kind.FAULT, message, null);
  }

  DeviceException(String message, Throwable cause) {
    this(Kind.FAULT, message, cause);
  }

  public DeviceException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
