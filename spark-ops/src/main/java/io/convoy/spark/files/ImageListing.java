package io.convoy.spark.files;

import static io.convoy.tensor.Checks.require;

import io.convoy.image.ImageFormat;
import io.convoy.options.Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** Finds the files that may be images. Those with no image's extension are checked when read. */
final class ImageListing {
  private static final Set<String> SYSTEM_FOLDERS =
      Set.of("_temporary", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found");
  // Sidecars, which are too many to open; unfinished copies; thumbnails; and raw formats, which
  // begin like TIFF but would give their thumbnail.
  private static final Set<String> OTHER_EXTENSIONS =
      Set.of(
          ("txt json xml xmp csv aae npy tmp part partial crdownload _copying_ thm ovr"
                  + " 3fr arw cr2 dng erf iiq nef nrw pef sr2 srw")
              .split(" ", -1));
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  private final List<String> paths = new ArrayList<>();
  private final Configuration configuration;
  private final boolean recursive;
  private final @Nullable GlobPattern nameFilter;

  ImageListing(CaseInsensitiveStringMap options, Configuration configuration) {
    this.configuration = configuration;
    Options.of(Map.of("paths", options.getOrDefault("paths", "[]")))
        .strings("paths")
        .ifPresent(paths::addAll);
    if (options.containsKey("path")) {
      paths.add(options.get("path"));
    }
    recursive = options.getBoolean("recursiveFileLookup", true);
    String glob = options.get("pathGlobFilter");
    nameFilter = glob == null ? null : new GlobPattern(glob);
  }

  /** Whether a file is a row whatever it holds, so that an empty or damaged one is reported. */
  static boolean isNamedAsImage(FileEntry file) {
    return ImageFormat.ofName(file.name()).isPresent();
  }

  /** For each path in turn, by name. */
  List<FileEntry> list() {
    require(!paths.isEmpty(), "Missing path: give %s the folder to read", ImageSource.NAME);
    List<FileEntry> files = new ArrayList<>();
    for (String path : paths) {
      try {
        files.addAll(list(path));
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot list " + path + ": " + e, e);
      }
    }
    return files;
  }

  @Override
  public String toString() {
    return String.join(", ", paths);
  }

  private List<FileEntry> list(String path) throws IOException {
    Folder folder = Folder.at(path, configuration);
    if (folder.isFile("")) {
      Path file = new Path(folder.root());
      return List.of(Folder.at(file.getParent().toString(), configuration).entry(file.getName()));
    }
    // A name such as "Trip [2024]" is a pattern only if no folder has it.
    List<GlobPattern> levels = new ArrayList<>();
    while (!folder.exists("")) {
      require(WILDCARD.matcher(folder.root()).find(), "Cannot find the folder %s", path);
      Path pattern = new Path(folder.root());
      levels.add(0, new GlobPattern(pattern.getName()));
      folder = Folder.at(pattern.getParent().toString(), configuration);
    }
    List<FileEntry> files = new ArrayList<>();
    folder.list(
        name -> leadsToImages(name.split("/", -1), levels, recursive ? Integer.MAX_VALUE : 0),
        file -> {
          if (mayBeImage(file.name().split("/", -1), levels)) {
            files.add(file);
          }
        });
    require(levels.isEmpty() || !files.isEmpty(), "Cannot find any files that match %s", path);
    return files.stream().sorted(Comparator.comparing(FileEntry::name)).toList();
  }

  private boolean mayBeImage(String[] parts, List<GlobPattern> levels) {
    String name = parts[parts.length - 1];
    String extension = name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    return parts.length >= levels.size()
        && leadsToImages(parts, levels, recursive ? Integer.MAX_VALUE : 1)
        && (nameFilter == null ? !OTHER_EXTENSIONS.contains(extension) : nameFilter.matches(name));
  }

  private static boolean leadsToImages(String[] parts, List<GlobPattern> levels, int mostBelow) {
    for (int i = 0; i < parts.length; i++) {
      if (parts[i].startsWith(".")
          || SYSTEM_FOLDERS.contains(parts[i])
          || (i < levels.size() && !levels.get(i).matches(parts[i]))) {
        return false;
      }
    }
    return parts.length - levels.size() <= mostBelow;
  }
}
