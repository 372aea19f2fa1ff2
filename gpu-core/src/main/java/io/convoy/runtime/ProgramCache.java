package io.convoy.runtime;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compiled programs on disk. They are machine code, so the folder is used only if nobody else can
 * write to it. Whatever goes wrong here costs a compilation and nothing more.
 */
final class ProgramCache {
  private static final Logger LOG = LoggerFactory.getLogger(ProgramCache.class);
  private static final int CHECKSUM_BYTES = 32;

  private final Path folder;
  private final boolean usable;

  ProgramCache(Path root) {
    folder = root.resolve("programs");
    usable = createPrivately(folder);
  }

  Optional<byte[]> read(String key) {
    if (!usable) {
      return Optional.empty();
    }
    try {
      byte[] stored = Files.readAllBytes(fileFor(key));
      byte[] binary =
          Arrays.copyOfRange(stored, Math.min(CHECKSUM_BYTES, stored.length), stored.length);
      boolean whole = Arrays.equals(Arrays.copyOf(stored, CHECKSUM_BYTES), Sha256.of(binary));
      return whole ? Optional.of(binary) : Optional.empty();
    } catch (IOException absent) {
      return Optional.empty();
    }
  }

  void write(String key, byte[] binary) {
    if (!usable) {
      return;
    }
    try {
      Path draft = Files.createTempFile(folder, "draft", null);
      try {
        Files.write(
            draft,
            ByteBuffer.allocate(CHECKSUM_BYTES + binary.length)
                .put(Sha256.of(binary))
                .put(binary)
                .array());
        Files.move(draft, fileFor(key), StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      LOG.info("Cannot cache a program in {}: {}", folder, e.toString());
    }
  }

  private Path fileFor(String key) {
    return folder.resolve(Sha256.hex(key.getBytes(StandardCharsets.UTF_8)));
  }

  private static boolean createPrivately(Path folder) {
    try {
      if (!folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.createDirectories(folder);
        return true;
      }
      Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rwx------");
      Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(ownerOnly));
      // The owner of a new file is the one sure way to learn who this process runs as.
      Path probe = Files.createTempFile(folder, "owner", null);
      boolean own = Files.getOwner(probe).equals(Files.getOwner(folder));
      Files.delete(probe);
      if (own && Files.getPosixFilePermissions(folder).equals(ownerOnly)) {
        return true;
      }
      LOG.warn("Not caching programs in {}: other users can reach it", folder);
    } catch (IOException e) {
      LOG.warn("Not caching programs in {}: {}", folder, e.toString());
    }
    return false;
  }
}
