package io.convoy.bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Runs a script from {@code integration-tests/peers}. */
final class Peer {
  private Peer() {}

  /** The lines that it prints. */
  static List<String> run(String script, List<String> arguments)
      throws IOException, InterruptedException {
    Path file =
        Path.of(System.getProperty("convoy.home", "."), "integration-tests", "peers", script);
    String python = Objects.requireNonNullElse(System.getenv("PYTHON"), "python3");
    Process process =
        new ProcessBuilder(
                Stream.concat(Stream.of(python, file.toString()), arguments.stream()).toList())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    List<String> lines = process.inputReader(StandardCharsets.UTF_8).lines().toList();
    if (process.waitFor() != 0) {
      throw new IOException(
          "The peer " + script + " failed; docs/performance.md lists what it needs");
    }
    return lines;
  }
}
