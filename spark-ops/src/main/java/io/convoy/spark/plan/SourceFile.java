package io.convoy.spark.plan;

import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * What {@code input_file_name()} reports. Spark keeps it per thread, so an operator that reads
 * ahead must save it with each row and put it back.
 */
record SourceFile(UTF8String path, long start, long length) {
  static SourceFile current() {
    return new SourceFile(
        InputFileBlockHolder.getInputFilePath(),
        InputFileBlockHolder.getStartOffset(),
        InputFileBlockHolder.getLength());
  }

  void makeCurrent() {
    if (equals(current())) {
      return;
    }
    if (start < 0) {
      InputFileBlockHolder.unset();
    } else {
      InputFileBlockHolder.set(path.toString(), start, length);
    }
  }
}
