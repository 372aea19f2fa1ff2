package io.convoy.spark.cli;

import static io.convoy.tensor.Checks.require;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The photos in a local folder and those below it. Spark's own file sources would pass over empty
 * files and names such as {@code _DSC0001.JPG}.
 *
 * @param names relative to {@code root}, in order
 */
record PhotoFolder(String root, List<String> names) {
  private static final Pattern PHOTO =
      Pattern.compile("(?i)[^.].*\\.(jpe?g|jfif|png|tiff?|bmp|gif|webp|hei[cf]|avif)");

  /** Leaves out what lies in the command's own output folder. */
  static PhotoFolder list(Path folder, Path output) throws IOException {
    require(Files.isDirectory(folder), "Cannot find the folder %s", folder);
    Path root = folder.toRealPath();
    Path own = output.toAbsolutePath().normalize();
    try (Stream<Path> files = Files.walk(root)) {
      List<String> names =
          files
              .filter(
                  file ->
                      Files.isRegularFile(file)
                          && PHOTO.matcher(file.getFileName().toString()).matches())
              .filter(file -> root.startsWith(own) || !file.startsWith(own))
              .map(file -> root.relativize(file).toString())
              .sorted()
              .toList();
      require(!names.isEmpty(), "Cannot find any photos in %s", folder);
      return new PhotoFolder(root.toString(), names);
    }
  }
}
