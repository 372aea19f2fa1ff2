package io.convoy.bench;

import io.convoy.runtime.Context;
import io.convoy.spark.ConvOptions;
import io.convoy.spark.Convoy;
import io.convoy.spark.Model;
import io.convoy.spark.ModelTransformer;
import io.convoy.spark.Preprocess;
import io.convoy.spark.Weights;
import io.convoy.spark.executor.ExecutorEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/**
 * Every function on inputs that nothing was tuned for, beside a scan of the same table, and what
 * ten times the rows, pixels and layers cost.
 */
record WideBenchmark(SparkSession spark) {
  /** A Parquet table whose column {@code x} is an expression over a repeated {@code content}. */
  private record Table(String name, int rows, String x, List<String> calls) {}

  private static final String PREDICT =
      "convoy_predict(x, '$MODEL', map('preprocess', 'imagenet'))";
  private static final List<String> ON_IMAGES =
      List.of(
          "convoy_image_info(x, map('check', 'header'))",
          "convoy_decode(x)",
          "convoy_resize(x, map('size', '24'))",
          "convoy_filter(x, 'sobel')",
          "convoy_encode(convoy_filter(x, 'gaussian:2'), map('format', 'jpeg'))",
          "convoy_to_image(convoy_conv2d(x, " + weights(3, 3, 3) + "))");
  private static final List<Table> TABLES =
      List.of(
          new Table("10 photos", 10, "content", List.of(PREDICT)),
          new Table("photos", 1000, "content", List.of(PREDICT)),
          new Table("photos", 1000, "content", ON_IMAGES),
          new Table("32x32", 50_000, resized("[32, 32]"), ON_IMAGES),
          new Table("12 megapixels", 12, resized("[3000, 4000]"), ON_IMAGES),
          new Table("12 megapixels", 12, resized("[3000, 4000]"), List.of(PREDICT)),
          new Table("1x8x8", 1_000_000, tensor(1, 8), onTensors(1)),
          new Table("7x45x45", 5000, tensor(7, 45), onTensors(7)),
          new Table(
              "1000 scores",
              50_000,
              tensor(10, 10) + ".data",
              List.of("convoy_top_k(x, 5, map('activation', 'softmax'))")));

  static void run() throws IOException {
    Peer.run("export_models.py", List.of(Benchmarks.folder().toString(), "mobilenet_v3"));
    try (SparkSession spark = LocalSpark.start()) {
      System.out.printf(
          "%s: seconds, rows/s, and MB of device and pinned memory%n", context().device());
      WideBenchmark benchmark = new WideBenchmark(spark);
      TABLES.forEach(benchmark::timeCalls);
      benchmark.timeInterfaces();
      benchmark.timeGrowth();
    }
  }

  private void timeCalls(Table table) {
    Dataset<Row> rows = read(table);
    System.out.printf("%s, %d rows%n", table.name, table.rows);
    time("the scan alone", rows, table.rows);
    for (String call : table.calls) {
      String name = call.replaceAll("convoy_|\\(x.*", "").replace("(", " of ");
      time(name, rows.selectExpr(call.replace("$MODEL", model())), table.rows);
    }
  }

  private void timeInterfaces() {
    Table table = TABLES.get(1);
    Dataset<Row> rows = read(table);
    Model model = Model.load(model()).withPreprocess(Preprocess.IMAGENET);
    System.out.println("predict on the photos");
    time("Java", rows.select(Convoy.predict(rows.col("x"), model)), table.rows);
    time(
        "ML stage",
        new ModelTransformer().setModel(model).setInputCol("x").setOutputCol("y").transform(rows),
        table.rows);
  }

  private void timeGrowth() {
    System.out.println("3x3 layers of 16 channels");
    timeStack(2000, 32, 4);
    timeStack(20_000, 32, 4);
    timeStack(2000, 101, 4);
    timeStack(2000, 32, 40);
  }

  private void timeStack(int rows, int side, int layers) {
    Model.Builder stack = Model.builder();
    for (int i = 0; i < layers; i++) {
      int inputs = i == 0 ? 3 : 16;
      stack.conv2d(
          Weights.of(new float[16 * inputs * 9], 16, inputs, 3, 3),
          ConvOptions.DEFAULTS.padding(1));
    }
    Dataset<Row> images =
        read(new Table(side + " square", rows, resized("[" + side + ", " + side + "]"), List.of()));
    time(
        rows + " rows, " + side + " square, " + layers + " layers",
        images.select(
            Convoy.predict(functions.col("x"), stack.build().withPreprocess(Preprocess.NONE))),
        rows);
  }

  private static void time(String name, Dataset<Row> query, int rows) {
    context().emptyPools();
    long before = context().allocatedBytes();
    double seconds = LocalSpark.seconds(query);
    System.out.printf(
        Locale.ROOT,
        "  %-36s %7.2f %10.1f %5d%n",
        name,
        seconds,
        rows / seconds,
        (context().allocatedBytes() - before) >> 20);
  }

  private Dataset<Row> read(Table table) {
    Path path = Benchmarks.folder().resolve("wide").resolve(table.name + " " + table.rows);
    if (!Files.exists(path.resolve("_SUCCESS"))) {
      Dataset<Row> photos =
          spark.read().format("convoy_images").load(Benchmarks.photos()).limit(table.rows);
      spark
          .range(0, (table.rows - 1) / photos.count() + 1)
          .crossJoin(functions.broadcast(photos.selectExpr(table.x + " AS x")))
          .select("x")
          .limit(table.rows)
          .repartition(spark.sparkContext().defaultParallelism())
          .write()
          .mode("overwrite")
          .option("parquet.enable.dictionary", false)
          .option("parquet.page.size.row.check.min", 1)
          .parquet(path.toString());
    }
    return spark.read().parquet(path.toString());
  }

  private static List<String> onTensors(int channels) {
    String integers = "'requantize', 'onnx', 'weight_scale', '0.1', 'output_scale', '0.1'";
    return List.of(
        "convoy_conv2d(x, " + weights(5, channels, 3) + ")",
        "convoy_depthwise_conv2d(x, " + weights(channels, 1, 5) + ")",
        "convoy_quantize(x, map('scale', '0.1'))",
        "convoy_dequantize(convoy_conv2d(convoy_quantize(x, map('scale', '0.1', 'dtype', 'int8')), "
            + weights(5, channels, 3)
            + ", map("
            + integers
            + ")))");
  }

  private static String weights(int outputs, int inputs, int side) {
    return "array_repeat(array_repeat(array_repeat(array_repeat(1, %d), %d), %d), %d)"
        .formatted(side, side, inputs, outputs);
  }

  private static String resized(String size) {
    return "convoy_encode(convoy_resize(content, map('size', '"
        + size
        + "')), map('format', 'jpeg'))";
  }

  private static String tensor(int channels, int side) {
    return "named_struct('shape', array(%d, %d, %d), 'data', transform(sequence(1, %d), i -> float(sin(i * length))))"
        .formatted(channels, side, side, channels * side * side);
  }

  private static String model() {
    return Benchmarks.folder().resolve("mobilenet_v3.onnx").toString();
  }

  private static Context context() {
    return ExecutorEngine.get().context();
  }
}
