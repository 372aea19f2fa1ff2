package io.convoy.engine;

/** How well a batch's files occupy the device. A CPU gives each file one core. */
final class Decoders {
  private final int count;
  private int files;
  private long totalBytes;
  private long largestBytes;

  /** {@code count} is 1 for a device that one file keeps busy. */
  Decoders(int count) {
    this.count = count;
  }

  /** The kernel is about twice as fast as the JDK's codec, so half of the cores are enough. */
  boolean beatTheHost(long filesInBatch) {
    return count == 1 || 2 * filesInBatch >= count;
  }

  /** {@code bytes} stands for the work that the file takes. */
  void add(long bytes) {
    files++;
    totalBytes += bytes;
    largestBytes = Math.max(largestBytes, bytes);
  }

  /** Whether cores would wait, for the last round of files or for the largest one. */
  boolean wantMore() {
    return files % count != 0 || 2 * totalBytes < count * largestBytes;
  }

  void clear() {
    files = 0;
    totalBytes = 0;
    largestBytes = 0;
  }
}
