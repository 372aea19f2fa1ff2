package io.convoy.spark.cli;

import io.convoy.image.ImageEncoder;
import io.convoy.options.Options;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(
    name = "filter",
    description = "Filters a folder of photos into another, keeping paths and colour profiles.")
final class FilterCommand extends Command {
  @CommandLine.Option(
      names = "--kernel",
      required = true,
      description =
          "gaussian:SIGMA, box:SIDE, sobel, sobel_x, sobel_y, sharpen, laplacian, JSON rows of numbers, or a .npy file.")
  String kernel = "";

  @CommandLine.Option(
      names = "--input",
      required = true,
      description = "A folder of photos, which every executor must be able to read.")
  String input = "";

  @CommandLine.Option(names = "--output", required = true, description = "The folder to write.")
  String output = "";

  @CommandLine.Option(
      names = "--format",
      description = "png or jpeg. Without it, a JPEG gives a JPEG and all else gives a PNG.")
  @Nullable String format;

  @CommandLine.Option(
      names = "--quality",
      description = "For JPEG, from 1 to 100 (default: ${DEFAULT-VALUE}).")
  int quality = ImageEncoder.DEFAULT_QUALITY;

  @CommandLine.Option(names = "--overwrite", description = "Replaces files of the same name.")
  boolean overwrite;

  @CommandLine.Option(
      names = "--option",
      description =
          "An option of filter: border=replicate, border=zero, or on_error=null to skip and list unreadable files.")
  Map<String, String> options = new TreeMap<>();

  @Override
  void run(PrintWriter out) throws IOException {
    ImageEncoder encoder =
        ImageEncoder.of(
            Options.of(
                Map.of(
                    "format", Objects.requireNonNullElse(format, "png"),
                    "quality", Integer.toString(quality))));
    Column filtered =
        functions.call_function(
            "convoy_filter",
            functions.col("content"),
            functions.lit(kernel),
            Sessions.options(options));
    try (SparkSession spark = Sessions.start(device)) {
      new ImageJob(
              format == null ? null : encoder.format(),
              quality,
              overwrite ? SaveMode.Overwrite : SaveMode.ErrorIfExists)
          .run(Sessions.read(spark, input, output), input, filtered, output, out);
    }
  }
}
