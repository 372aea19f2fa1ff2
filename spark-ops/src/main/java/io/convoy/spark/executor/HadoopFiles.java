package io.convoy.spark.executor;

import static io.convoy.tensor.Checks.require;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** Reads users' files on the driver, from any Hadoop file system. */
public record HadoopFiles(Configuration configuration) {
  /** On the coarsest file systems, two writes this close together leave the same time. */
  private static final long CLOCK_TICK_MILLIS = 2000;

  private static final int MOST_BYTES = Integer.MAX_VALUE - 8;
  private static final int PIECE_BYTES = 1 << 20;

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
    Path path = beside(model, relative);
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

  /** Text that differs whenever the file's content may. */
  public String version(String name) {
    return version(new Path(name));
  }

  public String versionBeside(String model, String relative) {
    return version(beside(model, relative));
  }

  private static Path beside(String model, String relative) {
    return new Path(new Path(model), new Path(null, null, "../" + relative));
  }

  private String version(Path path) {
    try {
      FileSystem system = path.getFileSystem(configuration);
      FileStatus status = system.getFileStatus(path);
      long changed = status.getModificationTime();
      Object mark = status instanceof EtagSource tagged ? tagged.getEtag() : "";
      if (system instanceof LocalFileSystem local && !Path.WINDOWS) {
        // Copying can preserve the time of modification, but not these.
        Map<String, Object> inode =
            Files.readAttributes(local.pathToFile(path).toPath(), "unix:ino,ctime");
        changed = ((FileTime) requireNonNull(inode.get("ctime"))).toMillis();
        mark = inode.get("ino");
      }
      if (changed > 0 && System.currentTimeMillis() - changed > CLOCK_TICK_MILLIS) {
        return status.getLen() + " " + changed + " " + mark;
      }
    } catch (IOException e) {
      // Reading the file reports it.
    }
    return UUID.randomUUID().toString();
  }

  private byte[] read(Path path) {
    try {
      FileSystem system = withoutChecksums(path.getFileSystem(configuration));
      long length = system.getFileStatus(path).getLen();
      require(
          length <= MOST_BYTES,
          "Cannot read '%s': it has %s bytes, and the limit is 2 GB",
          path,
          length);
      require(
          length <= 0.4 * (double) Runtime.getRuntime().maxMemory(),
          "Cannot read '%s': it has %s bytes, and needs a heap of 2.5 times that. Raise spark.driver.memory",
          path,
          length);
      try (FSDataInputStream in = system.open(path)) {
        return length < 0
            ? in.readAllBytes()
            : readFully(in, new byte[(int) length]); // HTTP gives -1.
      }
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot read '" + path + "': " + e.getMessage(), e);
    }
  }

  /** In pieces, since Java passes each read through native memory of its size. */
  private static byte[] readFully(FSDataInputStream in, byte[] bytes) throws IOException {
    for (long at = 0; at < bytes.length; at += PIECE_BYTES) {
      in.readFully(bytes, (int) at, (int) Math.min(PIECE_BYTES, bytes.length - at));
    }
    return bytes;
  }

  /** Hadoop's checksum beside a local file goes stale when other tools replace the file. */
  private static FileSystem withoutChecksums(FileSystem system) {
    return system instanceof LocalFileSystem local ? local.getRawFileSystem() : system;
  }
}
