package io.convoy.onnx;

import com.google.protobuf.ByteOutput;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** The array behind a parsed field. Protobuf's own view is read-only, which JOCL cannot upload. */
final class Backing extends ByteOutput {
  private ByteBuffer bytes = ByteBuffer.allocate(0);

  private Backing() {}

  /** A parsed field is in one piece, so it is written by one call. */
  static ByteBuffer of(ByteString field) {
    Backing backing = new Backing();
    try {
      UnsafeByteOperations.unsafeWriteTo(field, backing);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return backing.bytes;
  }

  @Override
  public void writeLazy(byte[] array, int offset, int length) {
    bytes = ByteBuffer.wrap(array, offset, length);
  }

  @Override
  public void writeLazy(ByteBuffer buffer) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void write(byte value) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void write(byte[] array, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void write(ByteBuffer buffer) {
    throw new UnsupportedOperationException();
  }
}
