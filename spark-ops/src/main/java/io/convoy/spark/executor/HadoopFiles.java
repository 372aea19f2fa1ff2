package io.convoy.spark.executor;

import static io.convoy.tensor.Checks.require;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** Reads users' files on the driver, from any Hadoop file system. */
public record HadoopFiles(Configuration configuration) {
  /** For use without a Spark session. */
  public static HadoopFiles local() {
    return new HadoopFiles(new Configuration());
  }

  public byte[] read(String name) {
    return read(new Path(name));
  }

  /**
   * Reads a file that a model names, which not even a link may place outside the model's folder.
   */
  public byte[] readBeside(String model, String relative) {
    Path path = new Path(new Path(model), new Path(null, null, "../" + relative));
    try {
      if (path.getFileSystem(configuration) instanceof LocalFileSystem local) {
        java.nio.file.Path file = local.pathToFile(path).toPath().toRealPath();
        File modelFile = local.pathToFile(new Path(model));
        // Hugging Face's cache links both files into one other folder.
        require(
            file.startsWith(modelFile.getParentFile().toPath().toRealPath())
                || file.startsWith(modelFile.toPath().toRealPath().getParent()),
            "Invalid model: its weights file '%s' is a link to outside the model's folder",
            relative);
      }
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "Cannot read '"
              + relative
              + "', which holds the model's weights and must lie beside it: "
              + e,
          e);
    }
    return read(path);
  }

  private byte[] read(Path path) {
    try (InputStream in = path.getFileSystem(configuration).open(path)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot read '" + path + "': " + e.getMessage(), e);
    }
  }
}
