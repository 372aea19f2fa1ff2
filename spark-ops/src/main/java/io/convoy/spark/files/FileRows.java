package io.convoy.spark.files;

import static io.convoy.tensor.Checks.require;

import io.convoy.image.ImageFormat;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.SerializableConfiguration;

/** Reads a task's files as rows. */
final class FileRows implements PartitionReader<InternalRow> {
  static final StructType SCHEMA =
      StructType.fromDDL(
          "path string, modificationTime timestamp, length long, content binary, relative_path string");

  private static final byte[] UNREAD = {};
  private static final int SIGNATURE_BYTES = 64;
  private static final int MOST_BYTES = Integer.MAX_VALUE - 1024;

  record Factory(
      Broadcast<SerializableConfiguration> configuration,
      StructType columns,
      boolean ignoresMissingFiles)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return new FileRows(this, ((FileGroup) partition).files());
    }
  }

  private final Factory settings;
  private final boolean needsContent;
  private final Map<String, Folder> folders;
  private final Iterator<FileEntry> files;
  private final Iterator<Optional<byte[]>> contents;
  private InternalRow row = InternalRow.empty();

  private FileRows(Factory settings, List<FileEntry> group) {
    this.settings = settings;
    needsContent = hasContent(settings.columns);
    folders =
        group.stream()
            .map(FileEntry::root)
            .distinct()
            .collect(
                Collectors.toMap(
                    root -> root, root -> Folder.at(root, settings.configuration.value().value())));
    files = group.iterator();
    contents =
        new Overlapped<>(
            group.stream().filter(this::needsOpening).iterator(),
            file -> needsContent ? file.length() : 0,
            this::read);
  }

  static boolean hasContent(StructType columns) {
    return List.of(columns.fieldNames()).contains("content");
  }

  static InternalRow row(StructType columns, FileEntry file, byte[] content) {
    Object[] values = new Object[columns.length()];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          switch (columns.fields()[i].name()) {
            case "path" -> UTF8String.fromString(file.path());
            case "modificationTime" -> file.modified() * 1000;
            case "length" -> file.length();
            case "content" -> content;
            default -> UTF8String.fromString(file.name());
          };
    }
    return new GenericInternalRow(values);
  }

  @Override
  public boolean next() {
    while (files.hasNext()) {
      FileEntry file = files.next();
      Optional<byte[]> content = needsOpening(file) ? contents.next() : Optional.of(UNREAD);
      if (content.isPresent()) {
        InputFileBlockHolder.set(file.path(), 0, file.length());
        row = row(settings.columns, file, content.get());
        return true;
      }
    }
    return false;
  }

  @Override
  public InternalRow get() {
    return row;
  }

  @Override
  public void close() {
    InputFileBlockHolder.unset();
  }

  private boolean needsOpening(FileEntry file) {
    return needsContent || !ImageListing.isNamedAsImage(file);
  }

  /** Empty if the file is no row. */
  @SuppressWarnings("NullAway") // Every root has its folder.
  private Optional<byte[]> read(FileEntry file) throws IOException {
    boolean named = ImageListing.isNamedAsImage(file);
    try (InputStream in = folders.get(file.root()).open(file.name())) {
      byte[] start = in.readNBytes(named ? 0 : SIGNATURE_BYTES);
      if (!named && ImageFormat.ofContent(start).isEmpty()) {
        return Optional.empty();
      }
      return Optional.of(needsContent ? readRest(file, start, in) : UNREAD);
    } catch (FileNotFoundException | NoSuchFileException e) {
      if (settings.ignoresMissingFiles || !named) {
        return Optional.empty();
      }
      throw new IOException(
          "Cannot read "
              + file.path()
              + ": it is gone, or a broken link. Set the option ignoreMissingFiles to pass over it",
          e);
    } catch (IOException e) {
      throw new IOException("Cannot read " + file.path() + ": " + e, e);
    }
  }

  /** The file may have changed since it was listed. */
  private static byte[] readRest(FileEntry file, byte[] start, InputStream in) throws IOException {
    require(file.length() <= MOST_BYTES, "Cannot read %s: a row holds at most 2 GB", file.path());
    byte[] content = Arrays.copyOf(start, (int) Math.max(start.length, file.length()));
    int length = start.length + in.readNBytes(content, start.length, content.length - start.length);
    byte[] more = in.readAllBytes();
    if (length + more.length != content.length) {
      content = Arrays.copyOf(content, length + more.length);
    }
    System.arraycopy(more, 0, content, length, more.length);
    return content;
  }
}
