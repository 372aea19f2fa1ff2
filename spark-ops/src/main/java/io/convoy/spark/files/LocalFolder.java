package io.convoy.spark.files;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Comparator;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A folder on a mounted disk. Hadoop's local file system would start a process for each file's
 * permissions, leave a checksum file beside it, and refuse a colon in its name.
 *
 * <p>Names beyond ASCII go through URIs, since Java cannot otherwise spell them where no locale is
 * set, as in most containers. A name that is not UTF-8 keeps its percent escapes.
 */
final class LocalFolder implements Folder {
  private final String root;
  private final String uri;
  private final Path folder;

  LocalFolder(org.apache.hadoop.fs.Path qualified) {
    root = qualified.toString();
    uri = Folder.join("file://" + escape(qualified.toUri().getPath()), "");
    folder = Path.of(URI.create(uri));
  }

  @Override
  public String root() {
    return root;
  }

  @Override
  public void list(Predicate<String> worthEntering, Consumer<FileEntry> found) throws IOException {
    Files.walkFileTree(
        folder,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
            return inner.equals(folder) || worthEntering.test(nameOf(inner))
                ? FileVisitResult.CONTINUE
                : FileVisitResult.SKIP_SUBTREE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (!attributes.isOther()) {
              long modified = attributes.lastModifiedTime().toMillis();
              found.accept(new FileEntry(root, nameOf(file), attributes.size(), modified));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            boolean harmless =
                e instanceof NoSuchFileException || e instanceof FileSystemLoopException;
            if (file.equals(folder) || (!harmless && worthEntering.test(nameOf(file)))) {
              throw e;
            }
            return FileVisitResult.CONTINUE;
          }
        });
  }

  @Override
  public FileEntry entry(String name) throws IOException {
    Path file = path(name);
    return new FileEntry(root, name, Files.size(file), Files.getLastModifiedTime(file).toMillis());
  }

  @Override
  public boolean exists(String name) {
    return Files.exists(path(name));
  }

  @Override
  public boolean isFile(String name) {
    return Files.isRegularFile(path(name));
  }

  @Override
  public InputStream open(String name) throws IOException {
    boolean escaped = name.contains("%") && !exists(name) && name.matches("([!-$&-~]|%\\w\\w)+");
    return Files.newInputStream(escaped ? Path.of(URI.create(uri + name)) : path(name));
  }

  @Override
  public OutputStream create(String name) throws IOException {
    return Files.newOutputStream(withParent(name));
  }

  @Override
  public void move(String from, String to) throws IOException {
    Files.move(path(from), withParent(to));
  }

  @Override
  public void replace(String from, String to) throws IOException {
    Files.move(path(from), withParent(to), StandardCopyOption.REPLACE_EXISTING);
  }

  @Override
  public void delete(String name) throws IOException {
    if (exists(name)) {
      try (Stream<Path> files = Files.walk(path(name))) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(file);
        }
      }
    }
  }

  private Path withParent(String name) throws IOException {
    Path file = path(name);
    Path parent = file.getParent();
    if (parent != null && !Files.isDirectory(parent)) {
      Files.createDirectories(parent);
    }
    return file;
  }

  private Path path(String name) {
    return isAscii(name) ? folder.resolve(name) : Path.of(URI.create(uri + escape(name)));
  }

  private String nameOf(Path file) {
    String name =
        file.subpath(folder.getNameCount(), file.getNameCount())
            .toString()
            .replace(File.separatorChar, '/');
    if (isAscii(name)) {
      return name;
    }
    String escaped = file.toUri().getRawPath().substring(folder.toUri().getRawPath().length());
    String decoded = URI.create("/" + escaped).getPath().substring(1);
    return (decoded.contains("\uFFFD") ? escaped : decoded).replaceFirst("/$", "");
  }

  private static boolean isAscii(String name) {
    return name.chars().allMatch(character -> character < 0x80);
  }

  private static String escape(String name) {
    return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20").replace("%2F", "/");
  }
}
