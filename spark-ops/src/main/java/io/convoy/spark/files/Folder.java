package io.convoy.spark.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/** A folder on any file system. Names are relative to it, with forward slashes. */
sealed interface Folder permits HadoopFolder, LocalFolder {
  static Folder at(String path, Configuration configuration) {
    try {
      FileSystem files = new Path(path).getFileSystem(configuration);
      Path root = files.makeQualified(new Path(path));
      return files instanceof LocalFileSystem
          ? new LocalFolder(root)
          : new HadoopFolder(files, root);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot reach " + path + ": " + e.getMessage(), e);
    }
  }

  static String join(String root, String name) {
    return root.endsWith("/") ? root + name : root + "/" + name;
  }

  /** Qualified with its file system, so that it means the same to every executor. */
  String root();

  /**
   * Gives the files, in no order.
   *
   * @param worthEntering may spare the listing of a sub-folder; its files can be given regardless
   */
  void list(Predicate<String> worthEntering, Consumer<FileEntry> found) throws IOException;

  FileEntry entry(String name) throws IOException;

  /** The empty name stands for the folder itself. */
  boolean exists(String name) throws IOException;

  boolean isFile(String name) throws IOException;

  InputStream open(String name) throws IOException;

  /** Creates missing folders, and replaces a file that is there. */
  OutputStream create(String name) throws IOException;

  /** Creates missing folders, and fails if {@code to} exists. */
  void move(String from, String to) throws IOException;

  /** Like {@link #move}, but replaces a file. */
  void replace(String from, String to) throws IOException;

  /** With everything below it, if it exists. */
  void delete(String name) throws IOException;
}
