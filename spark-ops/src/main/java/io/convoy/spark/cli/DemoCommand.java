package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;

import io.convoy.image.ImageDecoder;
import io.convoy.runtime.Device;
import io.convoy.spark.executor.Settings;
import io.convoy.tensor.BadInputException;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(
    name = "demo",
    description =
        "Finds the edges in a folder of photos on local Spark, and draws a contact sheet.")
final class DemoCommand extends Command {

  private static final int ON_SHEET = 12;

  @CommandLine.Parameters(
      arity = "0..1",
      paramLabel = "PHOTO_DIR",
      description = "Without it, the demo draws its own pictures.")
  @Nullable Path photoFolder;

  @CommandLine.Option(
      names = "--output",
      description =
          "Where to write (default: ${DEFAULT-VALUE}). An earlier demo's results there are replaced.")
  Path output = Path.of("convoy-demo");

  @Override
  void run(PrintWriter out) throws IOException {
    Path results = output.toAbsolutePath().normalize().resolve("edges");
    Path folder =
        photoFolder != null ? photoFolder : SamplePictures.drawInto(output.resolve("samples"));
    PhotoFolder photos = PhotoFolder.list(folder, output);
    List<String> names = photos.names();
    out.println("Device: " + Device.choose(device));
    try (EdgeJob job = new EdgeJob(device)) {
      long start = System.nanoTime();
      List<String> done;
      try (ProgressBar progress = new ProgressBar(out, names.size())) {
        done = job.run(photos, results.toString());
      }
      double seconds = (System.nanoTime() - start) * 1e-9;
      out.printf(
          Locale.ROOT,
          "%d images in %.1f s: %.1f images/s, counting start-up, decoding and writing%n",
          done.size(),
          seconds,
          done.size() / seconds);
      Set<String> finished = new HashSet<>(done);
      names.stream()
          .filter(name -> !finished.contains(name))
          .forEach(
              name -> out.println("Skipped " + name + ": " + whySkipped(folder.resolve(name))));
      require(!done.isEmpty(), "None of the %s files in %s could be read", names.size(), folder);

      int shown = Math.min(ON_SHEET, done.size());
      ContactSheet sheet = new ContactSheet(shown);
      for (int i = 0; i < shown; i++) {
        String name = done.get((int) ((long) i * done.size() / shown));
        sheet.add(decode(folder.resolve(name)), decode(EdgeJob.resultFile(results, name)));
      }
      Path sheetFile = output.resolve("contact-sheet.png");
      sheet.write(sheetFile);
      out.println("Results: " + output.resolve("edges") + "\nContact sheet: " + sheetFile);
    }
  }

  private static String whySkipped(Path file) {
    try {
      decode(file);
      return "it is smaller than the filters";
    } catch (IOException | BadInputException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private static BufferedImage decode(Path file) throws IOException {
    return Pictures.ofPixels(
        new ImageDecoder(Settings.ofSession().maxPixels()).decode(Files.readAllBytes(file)));
  }
}
