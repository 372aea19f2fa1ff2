package io.convoy.spark.files;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/** The files of one task. */
record FileGroup(List<FileEntry> files) implements InputPartition {
  /** Spark charges 4 MB a file, which leaves a task 32 of them and a GPU's batches nearly empty. */
  private static final long BYTES_TO_OPEN = 32 << 10;

  /**
   * Into runs of equal cost, in whole rounds of {@code cores}, so that none is left to run last.
   */
  static InputPartition[] split(List<FileEntry> files, long taskBytes, int cores) {
    double total = files.stream().mapToLong(FileGroup::cost).sum();
    double share = total / (cores * Math.ceil(total / taskBytes / cores));
    List<FileGroup> groups = new ArrayList<>();
    long before = 0;
    long current = -1;
    for (FileEntry file : files) {
      long group = (long) ((before + cost(file) / 2.0) / share);
      if (group != current) {
        groups.add(new FileGroup(new ArrayList<>()));
        current = group;
      }
      groups.get(groups.size() - 1).files.add(file);
      before += cost(file);
    }
    return groups.toArray(InputPartition[]::new);
  }

  private static long cost(FileEntry file) {
    return file.length() + BYTES_TO_OPEN;
  }
}
