package io.convoy.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImageSourceTest extends SparkTest {
  private static final byte[] PNG = Drawings.file("png", 1);
  private static final byte[] JPEG = Drawings.file("jpeg", 2);

  @TempDir Path folder;

  /** The disk under another scheme, which so goes the way of HDFS and object stores. */
  public static final class Remote extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("remote:///");
    }

    @Override
    public org.apache.hadoop.fs.FileStatus getFileStatus(org.apache.hadoop.fs.Path path)
        throws IOException {
      var status = super.getFileStatus(path);
      return new org.apache.hadoop.fs.FileStatus(
          status.getLen(), status.isDirectory(), 1, 1, status.getModificationTime(), path);
    }
  }

  @BeforeEach
  void addFileSystem() {
    spark.sparkContext().hadoopConfiguration().set("fs.remote.impl", Remote.class.getName());
  }

  @ParameterizedTest
  @ValueSource(strings = {"file:", "remote:"})
  void everyImageIsARowAndNothingElseIs(String scheme) throws IOException {
    List<String> images =
        List.of("Trip [2024]/a b%20+#.JPEG", "_DSC0001.JPG", "_raw/deep/3f9a", "picture.dat");
    images.forEach(name -> put("in/" + name, JPEG));
    Stream.of("._DSC0001.JPG", ".cache/a.jpg", "@eaDir/a.jpg", "a.jpg.part", "a.NEF")
        .forEach(name -> put("in/" + name, JPEG));
    Stream.of("Thumbs.db", "README", "_SUCCESS", "empty.png")
        .forEach(name -> put("in/" + name, new byte[name.contains("e") ? 0 : 100]));

    Dataset<Row> rows = read(scheme + folder + "/in");

    assertThat(rows.collectAsList())
        .allSatisfy(row -> {
          Path file = folder.resolve("in/" + row.getAs("relative_path"));
          assertThat(row.getString(0)).isEqualTo(scheme + file);
          assertThat(row.getTimestamp(1).getTime()).isEqualTo(1_000_000);
          assertThat(row.getLong(2)).isEqualTo(Files.size(file));
          assertThat(file).hasBinaryContent(row.getAs("content"));
        });
    assertThat(names(rows)).hasSize(5).containsAll(images).contains("empty.png");
    assertThat(names(read(scheme + folder + "/in/Trip [2024]"))).containsExactly("a b%20+#.JPEG");
    assertThat(names(read(scheme + folder + "/in/_DSC0001.JPG"))).containsExactly("_DSC0001.JPG");
    assertThat(names(read(scheme + folder + "/in/_r*"))).containsExactly("_raw/deep/3f9a");
    assertThat(
            names(
                spark
                    .read()
                    .format("convoy_images")
                    .option("recursiveFileLookup", false)
                    .option("pathGlobFilter", "*.{JPG,JPEG}")
                    .load(scheme + folder + "/in", scheme + folder + "/in/_raw")))
        .containsExactly("_DSC0001.JPG");
    assertThatThrownBy(() -> read(scheme + folder + "/typo").count())
        .hasMessageContainingAll("Cannot find the folder", "typo");
  }

  @Test
  void namesThatHadoopOrTheLocaleCannotSpellAreReadAndWritten() throws IOException {
    List<String> escaped = List.of("12:30.png", "%E5%86%99%E7%9C%9F/e%CC%81.png", "caf%E9.png");
    for (String name : escaped) {
      Path file = Path.of(URI.create(folder.toUri() + "in/" + name));
      Files.createDirectories(file.getParent());
      Files.write(file, PNG);
    }

    Convoy.writeImages(read(folder + "/in"), folder + "/out");

    assertThat(names(read(folder + "/out")))
        .containsExactly("12:30.png", "caf%E9.png", "\u5199\u771F/e\u0301.png");
    assertThat(Path.of(URI.create(folder.toUri() + "out/" + escaped.get(1)))).hasBinaryContent(PNG);
  }

  @Test
  void smallFilesFillTasksAndOnlyWhatAQueryNeedsIsOpened() throws IOException {
    IntStream.range(100, 500).forEach(i -> put(i + ".png", PNG));
    Dataset<Row> rows = read(folder.toString());
    assertThat(rows.toJavaRDD().glom().map(List::size).collect()).containsExactly(200, 200);

    Files.delete(folder.resolve("100.png"));

    assertThat(names(rows)).hasSize(400);
    assertThat(rows.where("relative_path LIKE '2%' AND length > 0").collectAsList()).hasSize(100);
    assertThatThrownBy(rows::collectAsList).hasMessageContainingAll("100.png", "it is gone");
  }

  @Test
  void sqlReadsAFolderAndAnErrorNamesTheFile() {
    put("broken.png", new byte[0]);
    spark.sql(
        "CREATE OR REPLACE TEMP VIEW pictures USING convoy_images OPTIONS (path '" + folder + "')");
    assertThatThrownBy(() -> spark.sql("SELECT convoy_encode(content) FROM pictures").first())
        .hasMessageContainingAll("the file is empty", "broken.png");
  }

  @ParameterizedTest
  @ValueSource(strings = {"file:", "remote:"})
  void writingKeepsPathsApartAndReplacesNothingUnasked(String scheme) throws IOException {
    List<String> sources = List.of("a.jpg", "a.jpg.png", "a.png", "b/c.JPG");
    for (int i = 0; i < sources.size(); i++) {
      put("in/" + sources.get(i), Drawings.file("bmp", i));
    }
    put("in/bad.png", new byte[1]);
    put("out/a.png", JPEG);
    put("out/notes.txt", JPEG);
    String out = scheme + folder + "/out";
    Dataset<Row> encoded =
        read(folder + "/in")
            .select(
                col("relative_path"),
                Convoy.encode(col("content"), EncodeOptions.PNG.onError(OnError.NULL)));

    assertThatThrownBy(() -> Convoy.writeImages(encoded.coalesce(1), out))
        .hasMessageContainingAll("out/a.png: it exists", "overwrite");
    assertThat(files("out")).containsExactly("a.png", "notes.txt");

    Convoy.writeImages(encoded, out, SaveMode.Ignore);
    assertThat(folder.resolve("out/a.png")).hasBinaryContent(JPEG);

    Convoy.writeImages(encoded, out, SaveMode.Overwrite);
    List<String> written = List.of("a.jpg.png.png", "a.jpg.png", "a.png", "b/c.JPG.png");
    assertThat(files("out")).hasSize(5).containsAll(written).contains("notes.txt");
    for (int i = 0; i < written.size(); i++) {
      assertThat(Drawings.samples(Files.readAllBytes(folder.resolve("out/" + written.get(i)))))
          .isEqualTo(Drawings.samples(Drawings.file("bmp", i)));
    }
  }

  @Test
  void writingRefusesPathsThatRepeatOrLeaveTheFolder() throws IOException {
    String out = folder + "/out";
    Map.of(
            "a.png", "more than one row has the path 'a.png'",
            "../a.png", "must be relative",
            "/tmp/a.png", "must be relative",
            "file:/a.png", "must be relative")
        .forEach((path, cause) ->
            assertThatThrownBy(() ->
                    Convoy.writeImages(
                        spark.range(2).select(lit(path).as("path"), lit(PNG)),
                        out,
                        SaveMode.Overwrite))
                .hasMessageContaining(cause));
    assertThatThrownBy(() -> Convoy.writeImages(read(out).withColumn("other", lit(PNG)), out))
        .hasMessageContaining("exactly one binary column");
    assertThat(files("")).isEmpty();
  }

  @Test
  void aStreamRestartsFromItsCheckpointWithNoRowLostOrDoubled() throws Exception {
    List<String> expected = new ArrayList<>();
    Map<Long, List<String>> batches = new ConcurrentHashMap<>();
    AtomicBoolean fails = new AtomicBoolean(true);
    VoidFunction2<Dataset<Row>, Long> sink =
        (batch, id) -> {
          List<String> names = names(batch.where("info.error IS NULL"));
          assertThat(batches.computeIfAbsent(id, any -> names)).isEqualTo(names);
          if (id == 1 && fails.getAndSet(false)) {
            throw new IllegalStateException("the sink is down");
          }
        };
    Runnable addFive =
        () -> {
          for (int i = 0; i < 5; i++) {
            // Late files have names before the earlier ones, and the same old time.
            expected.add(99 - expected.size() + "/_a.png");
            put("in/" + expected.get(expected.size() - 1), PNG);
          }
        };

    addFive.run();
    StreamingQuery failing = stream(sink, 2, Trigger.ProcessingTime(0));
    assertThatThrownBy(failing::processAllAvailable).hasMessageContaining("the sink is down");
    addFive.run();
    StreamingQuery running = stream(sink, 5, Trigger.ProcessingTime(0));
    running.processAllAvailable();
    running.stop();
    addFive.run();
    stream(sink, 3, Trigger.AvailableNow()).awaitTermination();

    assertThat(batches.values().stream().flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(batches.get(1L)).hasSize(2);
  }

  @Test
  @Tag("slow")
  void aLongStreamKeepsASmallCheckpoint() throws Exception {
    List<String> seen = new ArrayList<>();
    for (int count : new int[] {105, 108}) {
      IntStream.range(0, count).forEach(i -> put("in/" + i + ".png", PNG));
      stream((batch, id) -> seen.addAll(names(batch)), 1, Trigger.AvailableNow())
          .awaitTermination();
      assertThat(seen).hasSize(count).doesNotHaveDuplicates();
    }
    assertThat(files("checkpoint/sources")).hasSizeLessThan(12);
  }

  private StreamingQuery stream(VoidFunction2<Dataset<Row>, Long> sink, int most, Trigger trigger)
      throws Exception {
    return spark
        .readStream()
        .format("convoy_images")
        .option("maxFilesPerTrigger", most)
        .load(folder + "/in")
        .withColumn("info", Convoy.imageInfo(col("content")))
        .writeStream()
        .option("checkpointLocation", folder + "/checkpoint")
        .trigger(trigger)
        .foreachBatch(sink)
        .start();
  }

  private Dataset<Row> read(String path) {
    return spark.read().format("convoy_images").load(path);
  }

  private static List<String> names(Dataset<Row> rows) {
    return rows.select("relative_path").collectAsList().stream()
        .map(row -> row.getString(0))
        .toList();
  }

  private List<String> files(String name) throws IOException {
    Path root = folder.resolve(name);
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(Files::isRegularFile)
          .map(file -> root.relativize(file).toString())
          .sorted()
          .toList();
    }
  }

  private void put(String name, byte[] content) {
    try {
      Path file = folder.resolve(name);
      Files.createDirectories(file.getParent());
      Files.setLastModifiedTime(Files.write(file, content), FileTime.fromMillis(1_000_000));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
