package io.convoy.spark.files;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;

/** A folder on HDFS, an object store, or any other of Hadoop's file systems. */
record HadoopFolder(FileSystem files, Path folder) implements Folder {
  @Override
  public String root() {
    return folder.toString();
  }

  /** Object stores answer this with one flat listing, however many sub-folders there are. */
  @Override
  public void list(Predicate<String> worthEntering, Consumer<FileEntry> found) throws IOException {
    String root = root();
    int prefix = Folder.join(folder.toUri().getPath(), "").length();
    RemoteIterator<LocatedFileStatus> listing = files.listFiles(folder, /* recursive= */ true);
    while (listing.hasNext()) {
      LocatedFileStatus file = listing.next();
      String name = file.getPath().toUri().getPath().substring(prefix);
      found.accept(new FileEntry(root, name, file.getLen(), file.getModificationTime()));
    }
  }

  @Override
  public FileEntry entry(String name) throws IOException {
    FileStatus file = files.getFileStatus(path(name));
    return new FileEntry(root(), name, file.getLen(), file.getModificationTime());
  }

  @Override
  public boolean exists(String name) throws IOException {
    return files.exists(path(name));
  }

  @Override
  public boolean isFile(String name) throws IOException {
    try {
      return files.getFileStatus(path(name)).isFile();
    } catch (FileNotFoundException e) {
      return false;
    }
  }

  @Override
  public InputStream open(String name) throws IOException {
    return files.open(path(name));
  }

  @Override
  public OutputStream create(String name) throws IOException {
    return files.create(path(name), /* overwrite= */ true);
  }

  @Override
  public void move(String from, String to) throws IOException {
    files.mkdirs(path(to).getParent());
    // Some file systems would replace a file, and all would move into a folder.
    if (exists(to) || !files.rename(path(from), path(to))) {
      throw new IOException("Cannot move a finished file to " + path(to));
    }
  }

  @Override
  public void replace(String from, String to) throws IOException {
    if (isFile(to) && exists(from)) {
      delete(to);
    }
    move(from, to);
  }

  @Override
  public void delete(String name) throws IOException {
    files.delete(path(name), /* recursive= */ true);
  }

  private Path path(String name) {
    return new Path(Folder.join(root(), name));
  }
}
