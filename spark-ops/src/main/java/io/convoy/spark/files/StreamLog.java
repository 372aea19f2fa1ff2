package io.convoy.spark.files;

import static io.convoy.tensor.Checks.require;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A stream's checkpoint: the files of each batch, numbered from 1. Now and then the finished
 * batches are replaced by one list of every file so far, so that a restart reads few logs.
 */
final class StreamLog {
  private static final int VERSION = 1;
  private static final int BATCHES_PER_SUMMARY = 50;
  private static final String BATCH = "batch-";
  private static final String SUMMARY = "through-";
  private static final String UNFINISHED = ".unfinished";

  private final Folder folder;
  private final Map<String, FileEntry> taken = new HashMap<>();
  private long summarized;
  private long latest;

  StreamLog(Folder folder) {
    this.folder = folder;
    List<String> names = new ArrayList<>();
    try {
      if (folder.exists("")) {
        folder.list(name -> false, file -> names.add(file.name()));
      }
    } catch (IOException e) {
      throw failure(e);
    }
    summarized = highest(names, SUMMARY);
    latest = Math.max(summarized, highest(names, BATCH));
    remember(summarized > 0 ? read(SUMMARY + summarized) : List.of());
    remember(between(summarized, latest));
  }

  long latest() {
    return latest;
  }

  boolean holds(FileEntry file) {
    return taken.containsKey(file.path());
  }

  void append(List<FileEntry> batch) {
    write(BATCH + (latest + 1), batch);
    latest++;
    remember(batch);
  }

  /** The files of the batches after {@code start}, up to {@code end}. */
  List<FileEntry> between(long start, long end) {
    List<FileEntry> files = new ArrayList<>();
    for (long batch = start + 1; batch <= end; batch++) {
      files.addAll(read(BATCH + batch));
    }
    return files;
  }

  /** Notes that no batch up to {@code batch} will be asked for again. */
  void finish(long batch) {
    if (batch - summarized < BATCHES_PER_SUMMARY) {
      return;
    }
    write(SUMMARY + batch, taken.values());
    try {
      folder.delete(SUMMARY + summarized);
      while (summarized < batch) {
        folder.delete(BATCH + ++summarized);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void remember(List<FileEntry> files) {
    files.forEach(file -> taken.put(file.path(), file));
  }

  private void write(String name, Collection<FileEntry> files) {
    try {
      try (DataOutputStream out =
          new DataOutputStream(new BufferedOutputStream(folder.create(UNFINISHED)))) {
        out.writeInt(VERSION);
        out.writeInt(files.size());
        for (FileEntry file : files) {
          out.writeUTF(file.root());
          out.writeUTF(file.name());
          out.writeLong(file.length());
          out.writeLong(file.modified());
        }
      }
      folder.move(UNFINISHED, name);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private List<FileEntry> read(String name) {
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(folder.open(name)))) {
      require(
          in.readInt() == VERSION,
          "Cannot read the checkpoint %s: it is damaged, or from a later release of Convoy",
          folder.root());
      List<FileEntry> files = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        files.add(new FileEntry(in.readUTF().intern(), in.readUTF(), in.readLong(), in.readLong()));
      }
      return files;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static long highest(List<String> names, String prefix) {
    return names.stream()
        .filter(name -> name.matches(prefix + "\\d+"))
        .mapToLong(name -> Long.parseLong(name.substring(prefix.length())))
        .max()
        .orElse(0);
  }

  private UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(
        "Cannot use the checkpoint " + folder.root() + ": " + cause, cause);
  }
}
