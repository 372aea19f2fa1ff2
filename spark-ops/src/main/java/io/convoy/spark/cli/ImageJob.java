package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;
import static org.apache.spark.sql.functions.col;

import io.convoy.engine.RowPart;
import io.convoy.image.ImageDecoder;
import io.convoy.image.ImageEncoder;
import io.convoy.image.ImageFormat;
import io.convoy.image.Pixels;
import io.convoy.spark.executor.Settings;
import io.convoy.spark.files.ImageWriter;
import io.convoy.spark.plan.Seqs;
import io.convoy.spark.rows.Input;
import io.convoy.tensor.BadInputException;
import java.io.PrintWriter;
import java.io.Serializable;
import java.util.AbstractMap.SimpleEntry;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Turns a folder of photos into another. Each result takes its photo's ICC profile.
 *
 * @param format null for JPEG where the photo is one, and otherwise PNG
 */
record ImageJob(@Nullable ImageFormat format, int quality, SaveMode mode) implements Serializable {
  /** Reports to {@code out}, and returns the names of the photos that {@code image} made null. */
  Set<String> run(Dataset<Row> photos, String input, Column image, String output, PrintWriter out) {
    long start = System.nanoTime();
    Dataset<Row> results = photos.select(col("relative_path"), col("content"), image);
    DataType type = results.schema().fields()[2].dataType();
    Input images = Input.of(type, null);
    require(images.isImage(), "Invalid result: only an image can be written as a file");
    long count = Sessions.count(photos, input);
    CollectionAccumulator<Map.Entry<String, String>> faults =
        photos.sparkSession().sparkContext().collectionAccumulator();
    JavaRDD<ImageWriter.NamedFile> files =
        results
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .flatMap(row -> {
              ProgressBar.advance();
              String name = row.getString(0);
              byte[] original = row.getBinary(1);
              ImageDecoder decoder = new ImageDecoder(Settings.ofSession().maxPixels());
              if (row.isNullAt(2)) {
                faults.add(new SimpleEntry<>(name, whyUnreadable(original, decoder)));
                return List.<ImageWriter.NamedFile>of().iterator();
              }
              RowPart result = images.read(row.get(2, type), decoder).get(0);
              byte[] file = encode(((RowPart.OfImage) result).pixels(), original, name);
              return List.of(new ImageWriter.NamedFile(name, file)).iterator();
            });

    long written;
    // A cluster's tasks cannot reach the bar.
    try (ProgressBar progress =
        photos.sparkSession().sparkContext().isLocal() ? new ProgressBar(out, count) : null) {
      written =
          new ImageWriter(photos.sparkSession(), output, mode, Seqs.mapOf(Map.of())).write(files);
    }
    double seconds = (System.nanoTime() - start) * 1e-9;
    Map<String, String> skipped = new TreeMap<>();
    faults.value().forEach(fault -> skipped.put(fault.getKey(), fault.getValue()));
    skipped.forEach((name, cause) -> out.println("Skipped " + name + ": " + cause));
    require(written > 0, "None of the %s files in %s could be read", count, input);
    out.printf(
        Locale.ROOT,
        "%d images in %.1f s: %.1f images/s, counting planning, decoding and writing%n",
        written,
        seconds,
        written / seconds);
    return skipped.keySet();
  }

  private byte[] encode(Pixels result, byte[] original, String name) {
    ImageFormat own =
        ImageFormat.ofContent(original).filter(ImageFormat.JPEG::equals).orElse(ImageFormat.PNG);
    ImageFormat chosen = format == null ? own : format;
    try {
      return new ImageEncoder(chosen, quality).encode(result, ImageDecoder.profile(original));
    } catch (BadInputException e) {
      throw new BadInputException(e.getMessage() + ". The photo is " + name, e);
    }
  }

  private static String whyUnreadable(byte[] file, ImageDecoder decoder) {
    try {
      decoder.decode(file);
      return "it is too large for the device or for a row";
    } catch (BadInputException e) {
      return String.valueOf(e.getMessage());
    }
  }
}
