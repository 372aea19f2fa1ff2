package io.convoy.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.spark.plan.ConvoyCall;
import io.convoy.spark.plan.Program;
import io.convoy.spark.plan.Seqs;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.storage.BroadcastBlockId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is kept from one query to the next, and for how long. */
class CachesTest extends SparkTest {
  @TempDir Path folder;

  @Test
  void aFileIsReadOnceUntilItIsReplacedEvenByOneOfTheSameSizeAndTime() throws Exception {
    writeWeight(2);
    Dataset<Row> fresh = spark.range(5, 6).select(timesWeight());
    assertThat(fresh.first().getFloat(0)).isEqualTo(10);
    writeWeight(3);
    Thread.sleep(2100); // Until then, a file's times prove nothing.

    Dataset<Row> first = spark.range(5, 6).select(timesWeight());
    Dataset<Row> second = spark.range(7, 8).select(timesWeight());
    assertThat(program(second)).isSameAs(program(first));
    writeWeight(4);
    Dataset<Row> third = spark.range(5, 6).select(timesWeight());

    assertThat(List.of(first, second, third))
        .extracting(query -> query.first().getFloat(0))
        .containsExactly(15f, 21f, 20f);
  }

  @Test
  void aStreamKeepsItsWeightsAndRestartsWithNoRowLostOrDoubled() throws Exception {
    Path input = Files.createDirectory(folder.resolve("in"));
    writeWeight(2);
    Files.writeString(input.resolve("a.csv"), "1\n2\n");
    StreamingQuery stream = startStream(input);
    stream.processAllAvailable();
    writeWeight(10);
    Files.move(Files.writeString(folder.resolve("b.csv"), "3\n"), input.resolve("b.csv"));
    stream.processAllAvailable();
    stream.stop();

    Files.writeString(input.resolve("c.csv"), "4\n");
    stream = startStream(input);
    stream.processAllAvailable();
    ByteArrayOutputStream plan = new ByteArrayOutputStream();
    explain(stream, plan);
    assertThat(plan.toString(StandardCharsets.UTF_8)).contains("Convoy convoy_conv2d");
    stream.stop();

    assertThat(spark.read().schema("id long, y float").csv(folder + "/out").collectAsList())
        .containsExactlyInAnyOrder(
            RowFactory.create(2L, 4f), RowFactory.create(3L, 6f), RowFactory.create(4L, 40f));
  }

  @Tag("slow")
  @Test
  void theBroadcastsOfFinishedQueriesAreFreed() throws InterruptedException {
    int bytes = 1 << 20;
    IntStream.range(0, 12)
        .forEach(i -> {
          float[] values = new float[bytes / 4];
          values[0] = i;
          Column input = functions.expr("array(array(array(1)))");
          Row result =
              only(
                  spark.range(1).toDF(),
                  Convoy.conv2d(input, Weights.of(values, bytes / 4, 1, 1, 1)));
          assertThat(data(result)[0]).isEqualTo(i);
        });
    assertThat(broadcastsOf(bytes)).isPositive();
    // Spark itself holds on to its last query.
    spark.range(1).collect();
    for (int second = 0; second < 90 && broadcastsOf(bytes) > 0; second++) {
      System.gc();
      Thread.sleep(1000);
    }
    assertThat(broadcastsOf(bytes)).isZero();
  }

  private static void explain(StreamingQuery stream, OutputStream out) {
    scala.Console.withOut(
        out,
        () -> {
          stream.explain();
          return null;
        });
  }

  private static long broadcastsOf(int bytes) {
    var blocks = SparkEnv.get().blockManager();
    return Seqs.toList(blocks.getMatchingBlockIds(id -> id instanceof BroadcastBlockId)).stream()
        .map(blocks::getStatus)
        .filter(status -> status.isDefined() && status.get().memSize() / bytes == 1)
        .count();
  }

  private StreamingQuery startStream(Path input) throws Exception {
    return spark
        .readStream()
        .schema("id long")
        .csv(input.toString())
        .withColumn("y", timesWeight())
        .filter(col("y").gt(2))
        .writeStream()
        .format("csv")
        .option("checkpointLocation", folder + "/checkpoint")
        .start(folder + "/out");
  }

  private Column timesWeight() {
    return Convoy.conv2d(functions.expr("array(array(array(id)))"), Weights.load(folder + "/w.npy"))
        .getField("data")
        .getItem(0);
  }

  private void writeWeight(float value) throws IOException {
    Path file =
        Files.write(folder.resolve("w.npy"), Npy.write(Tensor.of(Shape.of(1, 1, 1, 1), value)));
    Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
  }

  private static Program program(Dataset<Row> query) {
    return ((ConvoyCall)
            query
                .queryExecution()
                .analyzed()
                .expressions()
                .head()
                .find(ConvoyCall.class::isInstance)
                .get())
        .program();
  }
}
