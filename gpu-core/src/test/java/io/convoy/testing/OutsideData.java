package io.convoy.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Test data that is not part of the project. */
public final class OutsideData {
  private OutsideData() {}

  /** Skips the calling test if the data is absent. */
  public static Path path(String name) {
    Path path =
        Path.of(System.getProperty("convoy.test.data", "../shared/data"), name)
            .toAbsolutePath()
            .normalize();
    assumeTrue(Files.exists(path), "No outside test data at " + path);
    return path;
  }
}
