package io.convoy.spark.cli;

import static org.apache.spark.sql.functions.col;

import io.convoy.image.ImageEncoder;
import io.convoy.image.ImageFormat;
import io.convoy.runtime.Device;
import io.convoy.spark.Convoy;
import io.convoy.spark.DecodeOptions;
import io.convoy.spark.FilterOptions;
import io.convoy.spark.OnError;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import javax.imageio.ImageIO;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(
    name = "demo",
    description =
        "Finds the edges in a folder of photos on local Spark, and draws a contact sheet.")
final class DemoCommand extends Command {
  private static final int ON_SHEET = 12;
  private static final int THUMBNAIL = 256;

  @CommandLine.Parameters(
      arity = "0..1",
      paramLabel = "PHOTO_DIR",
      description = "Without it, the demo draws its own pictures.")
  @Nullable String photoFolder;

  @CommandLine.Option(
      names = "--output",
      description =
          "Where to write (default: ${DEFAULT-VALUE}). An earlier demo's results there are replaced.")
  Path output = Path.of("convoy-demo");

  @Override
  void run(PrintWriter out) throws IOException {
    String input =
        photoFolder != null
            ? photoFolder
            : SamplePictures.drawInto(output.resolve("samples")).toString();
    Path results = output.resolve("edges");
    Path sheet = output.resolve("contact-sheet.png");
    out.println("Device: " + Device.choose(device));
    Column photo = Convoy.decode(col("content"), DecodeOptions.RGB.onError(OnError.NULL));
    FilterOptions lenient = FilterOptions.DEFAULTS.onError(OnError.NULL);
    Column edges = Convoy.filter(Convoy.filter(photo, "gaussian:1", lenient), "sobel", lenient);
    try (SparkSession spark = Sessions.start(device)) {
      Dataset<Row> photos = Sessions.read(spark, input, output.toString());
      Set<String> skipped =
          new ImageJob(ImageFormat.JPEG, ImageEncoder.DEFAULT_QUALITY, SaveMode.Overwrite)
              .run(photos, input, edges, results.toString(), out);
      drawSheet(photos, skipped, photo, edges).write(sheet);
    }
    out.println("Results: " + results + "\nContact sheet: " + sheet);
  }

  /** Shows photos from all through the folder. */
  private static ContactSheet drawSheet(
      Dataset<Row> photos, Set<String> skipped, Column before, Column after) throws IOException {
    List<String> names =
        photos.select("relative_path").as(Encoders.STRING()).collectAsList().stream()
            .filter(name -> !skipped.contains(name))
            .toList();
    int shown = Math.min(ON_SHEET, names.size());
    Object[] chosen =
        LongStream.range(0, shown)
            .mapToObj(i -> names.get((int) (i * names.size() / shown)))
            .toArray();
    ContactSheet sheet = new ContactSheet(shown);
    for (Row pair :
        photos
            .where(col("relative_path").isin(chosen))
            .select(
                Convoy.encode(Convoy.resize(before, THUMBNAIL)),
                Convoy.encode(Convoy.resize(after, THUMBNAIL)))
            .collectAsList()) {
      sheet.add(picture(pair.getAs(0)), picture(pair.getAs(1)));
    }
    return sheet;
  }

  private static BufferedImage picture(byte[] png) throws IOException {
    return ImageIO.read(new ByteArrayInputStream(png));
  }
}
