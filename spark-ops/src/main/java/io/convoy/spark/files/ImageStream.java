package io.convoy.spark.files;

import static io.convoy.tensor.Checks.require;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.ReadMaxFiles;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.apache.spark.sql.types.StructType;

/**
 * Gives each file of a folder once, oldest first. An offset is a batch of the {@link StreamLog}.
 */
final class ImageStream implements MicroBatchStream, SupportsTriggerAvailableNow {
  private static final long SETTLING_MILLIS = 500;

  private final ImageTable table;
  private final StructType columns;
  private final StreamLog log;
  private final Queue<FileEntry> waiting = new ArrayDeque<>();
  private boolean listsAgain = true;

  ImageStream(ImageTable table, StructType columns, String checkpoint) {
    this.table = table;
    this.columns = columns;
    log = new StreamLog(Folder.at(checkpoint, table.configuration));
  }

  private static final class BatchNumber extends Offset {
    final long value;

    BatchNumber(long value) {
      this.value = value;
    }

    @Override
    public String json() {
      return Long.toString(value);
    }
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    int most = table.options.getInt("maxFilesPerTrigger", Integer.MAX_VALUE);
    require(most > 0, "Invalid maxFilesPerTrigger %s: it must be at least 1", most);
    return most == Integer.MAX_VALUE ? ReadLimit.allAvailable() : ReadLimit.maxFiles(most);
  }

  @Override
  public void prepareForTriggerAvailableNow() {
    waiting.addAll(arrivals());
    listsAgain = false;
  }

  @Override
  public Offset latestOffset(Offset start, ReadLimit limit) {
    if (waiting.isEmpty() && listsAgain) {
      waiting.addAll(arrivals());
    }
    int most = limit instanceof ReadMaxFiles files ? files.maxFiles() : Integer.MAX_VALUE;
    List<FileEntry> batch = new ArrayList<>();
    while (batch.size() < most && !waiting.isEmpty()) {
      batch.add(waiting.remove());
    }
    if (!batch.isEmpty()) {
      log.append(batch);
    }
    return new BatchNumber(log.latest());
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark calls latestOffset(start, limit)");
  }

  @Override
  public InputPartition[] planInputPartitions(Offset start, Offset end) {
    return table.tasks(log.between(((BatchNumber) start).value, ((BatchNumber) end).value));
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return table.readers(columns);
  }

  @Override
  public Offset initialOffset() {
    return new BatchNumber(0);
  }

  @Override
  public Offset deserializeOffset(String json) {
    return new BatchNumber(Long.parseLong(json));
  }

  @Override
  public void commit(Offset end) {
    log.finish(((BatchNumber) end).value);
  }

  @Override
  public void stop() {}

  @Override
  public String toString() {
    return table.name();
  }

  /** A file that is still growing is left for a later listing, or half of it would be its row. */
  private List<FileEntry> arrivals() {
    long listed = System.currentTimeMillis();
    List<FileEntry> fresh = unseen();
    if (fresh.stream().anyMatch(file -> file.modified() > listed - SETTLING_MILLIS)) {
      try {
        Thread.sleep(SETTLING_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt(); // The query is being stopped.
        return List.of();
      }
      Set<FileEntry> later = new HashSet<>(unseen());
      fresh = fresh.stream().filter(later::contains).toList();
    }
    return fresh.stream().sorted(Comparator.comparingLong(FileEntry::modified)).toList();
  }

  private List<FileEntry> unseen() {
    return table.listing.list().stream().filter(file -> !log.holds(file)).toList();
  }
}
