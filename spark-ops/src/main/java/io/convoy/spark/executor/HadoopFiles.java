package io.convoy.spark.executor;

import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Reads users' files on the driver, from any Hadoop file system. */
public record HadoopFiles(Configuration configuration) {
  public byte[] read(String name) {
    Path path = new Path(name);
    try (InputStream in = path.getFileSystem(configuration).open(path)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot read '" + name + "': " + e.getMessage(), e);
    }
  }
}
