package io.convoy.bench;

import static io.convoy.tensor.Checks.require;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import io.convoy.spark.Convoy;
import io.convoy.spark.Model;
import io.convoy.spark.Preprocess;
import io.convoy.tensor.Npy;
import io.convoy.tensor.Tensor;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import javax.imageio.ImageIO;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The job that {@code spark_jobs.py} left in the folder, from Java: Convoy beside ImageIO and ONNX
 * Runtime in {@code mapPartitions}, on the CPU.
 */
final class JavaJobBenchmark {
  private static final int SIDE = 224;
  private static final int TURNS = 3;
  private static final float[] MEAN = {0.485f, 0.456f, 0.406f};
  private static final float[] STD = {0.229f, 0.224f, 0.225f};

  private JavaJobBenchmark() {}

  static void run(int rows) throws Exception {
    Path folder = Benchmarks.folder();
    String model = folder.resolve("trained.onnx").toString();
    Path table =
        folder.resolve(
            "photos-" + rows + "-" + Runtime.getRuntime().availableProcessors() + ".parquet");
    Tensor expected = Npy.read(Files.readAllBytes(folder.resolve("predict-trained-expected.npy")));
    try (SparkSession spark = LocalSpark.start()) {
      Encoder<float[]> logits = spark.implicits().newFloatArrayEncoder();
      Model network = Model.load(model).withPreprocess(Preprocess.IMAGENET);
      List<Job> jobs =
          List.of(
              new Job(
                  "convoy",
                  1e-4,
                  photos -> photos.select(Convoy.predict(photos.col("input"), network)).as(logits)),
              new Job(
                  "onnxruntime",
                  0.5,
                  photos ->
                      photos
                          .as(Encoders.BINARY())
                          .mapPartitions(
                              (MapPartitionsFunction<byte[], float[]>)
                                  files -> predict(model, files),
                              logits)));
      for (Job job : jobs) {
        float[] first =
            job.query
                .apply(spark.read().parquet(table.resolve("0.parquet").toString()).limit(1))
                .first();
        double error = Benchmarks.error(FloatBuffer.wrap(first), expected);
        require(error < job.tolerance, "The error of %s is %s", job.name, error);
      }
      ToDoubleFunction<Job> rate =
          job -> rows / LocalSpark.seconds(job.query.apply(spark.read().parquet(table.toString())));
      Rates rates =
          Rates.inTurns(
              TURNS,
              () -> new Rates(rate.applyAsDouble(jobs.get(0)), rate.applyAsDouble(jobs.get(1))));
      System.out.printf(
          Locale.ROOT,
          "The same predict from Java%n  convoy %.1f  onnxruntime %.1f  ratio %.2f%n",
          rates.ours(),
          rates.theirs(),
          rates.ratio());
    }
  }

  private record Job(
      String name, double tolerance, Function<Dataset<Row>, Dataset<float[]>> query) {}

  private static Iterator<float[]> predict(String model, Iterator<byte[]> files)
      throws IOException, OrtException {
    OrtEnvironment runtime = OrtEnvironment.getEnvironment();
    List<float[]> results = new ArrayList<>();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(1);
      try (OrtSession session = runtime.createSession(model, options)) {
        while (files.hasNext()) {
          try (OnnxTensor input =
                  OnnxTensor.createTensor(
                      runtime, tensorOf(files.next()), new long[] {1, 3, SIDE, SIDE});
              OrtSession.Result result = session.run(Map.of("image", input))) {
            results.add(((float[][]) result.get(0).getValue())[0]);
          }
        }
      }
    }
    return results.iterator();
  }

  private static FloatBuffer tensorOf(byte[] file) throws IOException {
    ImageIO.setUseCache(false);
    BufferedImage photo = ImageIO.read(new ByteArrayInputStream(file));
    int shorter = Math.min(photo.getWidth(), photo.getHeight());
    int width = 256 * photo.getWidth() / shorter;
    int height = 256 * photo.getHeight() / shorter;
    BufferedImage crop = new BufferedImage(SIDE, SIDE, BufferedImage.TYPE_INT_RGB);
    Graphics2D canvas = crop.createGraphics();
    canvas.setRenderingHint(
        RenderingHints.KEY_INTERPOLATION, RenderingHints.VALUE_INTERPOLATION_BILINEAR);
    canvas.drawImage(photo, (SIDE - width) / 2, (SIDE - height) / 2, width, height, null);
    canvas.dispose();
    int[] pixels = (int[]) crop.getRaster().getDataElements(0, 0, SIDE, SIDE, null);
    FloatBuffer tensor = FloatBuffer.allocate(3 * pixels.length);
    for (int channel = 0; channel < 3; channel++) {
      for (int pixel : pixels) {
        tensor.put(((pixel >> (16 - 8 * channel) & 0xFF) / 255f - MEAN[channel]) / STD[channel]);
      }
    }
    return tensor.flip();
  }
}
