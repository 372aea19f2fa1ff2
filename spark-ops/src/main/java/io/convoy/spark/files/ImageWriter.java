package io.convoy.spark.files;

import static io.convoy.tensor.Checks.require;

import io.convoy.image.ImageFormat;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/**
 * Writes one file for each row. Tasks write into a hidden folder and shuffle the names, which finds
 * collisions and keeps one attempt of each task. Only then do the files move into place, so a job
 * that fails before that changes nothing, and the driver never holds the names.
 */
public final class ImageWriter implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String IN_USE = "/in-use";
  private static final Pattern OUTSIDE = Pattern.compile("^[\\w+.-]+:/|(^|[/\\\\])\\.{0,2}(/|\\z)");

  /** A file to write, under its relative path. */
  @SuppressWarnings("ArrayRecordComponent")
  public record NamedFile(String name, byte[] content) {}

  private final Broadcast<SerializableConfiguration> configuration;
  private final String root;
  private final SaveMode mode;
  private final String staging = ".convoy-" + UUID.randomUUID();

  /** The options may hold Hadoop's settings. */
  public ImageWriter(
      SparkSession spark,
      String folder,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> options) {
    Configuration hadoop = spark.sessionState().newHadoopConfWithOptions(options);
    configuration =
        new JavaSparkContext(spark.sparkContext()).broadcast(new SerializableConfiguration(hadoop));
    root = Folder.at(folder, hadoop).root();
    this.mode = mode;
  }

  void write(Dataset<?> rows) {
    List<StructField> fields = List.of(rows.schema().fields());
    List<StructField> contents =
        fields.stream().filter(field -> field.dataType() instanceof BinaryType).toList();
    Optional<StructField> name =
        fields.stream()
            .filter(field -> field.dataType() instanceof StringType)
            .filter(field -> field.name().matches("(?i)(relative_)?path"))
            .max(Comparator.comparingInt(field -> field.name().length()));
    require(
        name.isPresent() && contents.size() == 1,
        "Cannot write images from %s: select a string column relative_path and exactly one binary column, such as encode(image)",
        rows.schema().simpleString());
    write(
        rows.select(column(name.get()), column(contents.get(0)))
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .filter(row -> !row.isNullAt(1))
            .map(row -> new NamedFile(row.isNullAt(0) ? "" : row.getString(0), row.getBinary(1))));
  }

  /** Returns how many files it wrote. */
  public long write(JavaRDD<NamedFile> files) {
    try {
      require(!folder().isFile(""), "Cannot write to %s: it is a file, not a folder", root);
      folder().create(staging + IN_USE).close();
      try (Closeable clearing = this::clear) {
        // From each final name to the rows that want it: each one's own name, and its staged file.
        int tasks = Math.max(1, files.getNumPartitions());
        JavaPairRDD<String, Iterable<Tuple2<String, String>>> claims =
            files.mapPartitionsToPair(this::stage).groupByKey(tasks);
        while (claims.filter(claim -> claimants(claim._2()).size() > 1).count() > 0) {
          claims = claims.flatMapToPair(ImageWriter::separate).groupByKey(tasks);
        }
        return claims.mapPartitions(this::publish).filter(written -> written).count();
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write to " + root + ": " + e, e);
    }
  }

  private Iterator<Tuple2<String, Tuple2<String, String>>> stage(Iterator<NamedFile> files) {
    Folder folder = folder();
    TaskContext task = TaskContext.get();
    task.addTaskCompletionListener((TaskCompletionListener) ended -> clearIfOutlived());
    String prefix = staging + "/" + task.taskAttemptId() + "/";
    AtomicLong count = new AtomicLong();
    return new Overlapped<>(
        files,
        file -> file.content.length,
        file -> {
          task.killTaskIfInterrupted();
          String name = finalName(file);
          require(
              mode == SaveMode.Overwrite || mode == SaveMode.Ignore || !folder.exists(name),
              "Cannot write %s: it exists. To replace such files, ask to overwrite (--overwrite, or the mode overwrite)",
              Folder.join(root, name));
          String staged = prefix + count.getAndIncrement();
          try (OutputStream out = folder.create(staged)) {
            out.write(file.content);
          }
          return new Tuple2<>(name, new Tuple2<>(file.name, staged));
        });
  }

  /** An extension is added, not replaced, so that a.jpg and a.png stay apart. */
  private static String finalName(NamedFile file) {
    require(
        !OUTSIDE.matcher(file.name).find(),
        "Invalid path '%s' for an image: it must be relative and stay inside the folder, as the column relative_path of %s does",
        file.name,
        ImageSource.NAME);
    return ImageFormat.ofContent(file.content)
        .filter(format -> !ImageFormat.ofName(file.name).equals(Optional.of(format)))
        .map(format -> file.name + "." + format.extension())
        .orElse(file.name);
  }

  /** Where a.tif became a.tif.png beside a real one, it takes the extension once more. */
  private static Iterator<Tuple2<String, Tuple2<String, String>>> separate(
      Tuple2<String, Iterable<Tuple2<String, String>>> claim) {
    String name = claim._1();
    List<Tuple2<String, Tuple2<String, String>>> renamed = new ArrayList<>();
    for (Tuple2<String, String> row : claimants(claim._2())) {
      renamed.add(
          new Tuple2<>(
              renamed.isEmpty() ? name : name + name.substring(name.lastIndexOf('.')), row));
    }
    return renamed.iterator();
  }

  /** The one whose own name is nearest to the final one comes first. */
  private static List<Tuple2<String, String>> claimants(Iterable<Tuple2<String, String>> rows) {
    List<Tuple2<String, String>> sorted = new ArrayList<>();
    rows.forEach(sorted::add);
    sorted.sort(Comparator.comparingInt(row -> -row._1().length()));
    for (int i = 1; i < sorted.size(); i++) {
      require(
          !sorted.get(i)._1().equals(sorted.get(i - 1)._1()),
          "Cannot write the images: more than one row has the path '%s'",
          sorted.get(i)._1());
    }
    return sorted;
  }

  private Iterator<Boolean> publish(
      Iterator<Tuple2<String, Iterable<Tuple2<String, String>>>> claims) {
    Folder folder = folder();
    return new Overlapped<>(
        claims,
        claim -> 0,
        claim -> {
          String name = claim._1();
          String staged = claim._2().iterator().next()._2();
          if (mode == SaveMode.Ignore && folder.exists(name)) {
            return false;
          }
          try {
            if (mode == SaveMode.Overwrite) {
              folder.replace(staged, name);
            } else {
              folder.move(staged, name);
            }
          } catch (IOException e) {
            // Another attempt of this task may have moved it.
            if (folder.exists(staged) || !folder.exists(staging + IN_USE) || !folder.exists(name)) {
              throw e;
            }
          }
          return true;
        });
  }

  private void clear() throws IOException {
    folder().delete(staging + IN_USE);
    folder().delete(staging);
  }

  /** A failed job does not wait for its other tasks, which may stage files after it has cleared. */
  private void clearIfOutlived() {
    try {
      if (!folder().exists(staging + IN_USE)) {
        clear();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Folder folder() {
    return Folder.at(root, configuration.value().value());
  }

  private static Column column(StructField field) {
    return functions.col("`" + field.name().replace("`", "``") + "`");
  }
}
