package io.convoy.bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A running script from {@code integration-tests/peers}. */
final class Peer implements AutoCloseable {
  private final String script;
  private final Process process;

  Peer(String script, List<String> arguments) throws IOException {
    this.script = script;
    Path file =
        Path.of(System.getProperty("convoy.home", "."), "integration-tests", "peers", script);
    String python = Objects.requireNonNullElse(System.getenv("PYTHON"), "python3");
    process =
        new ProcessBuilder(
                Stream.concat(Stream.of(python, file.toString()), arguments.stream()).toList())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
  }

  /** The lines that it prints. */
  static List<String> run(String script, List<String> arguments) throws IOException {
    try (Peer peer = new Peer(script, arguments)) {
      return peer.lines().toList();
    }
  }

  /** For a script that answers each line of its input with a line that starts with {@code key}. */
  double ask(String key) throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
    String answer =
        lines().filter(line -> line.startsWith(key)).findFirst().orElseThrow(this::failure);
    return Double.parseDouble(answer.substring(key.length()));
  }

  /** Ends its input, and waits for it to succeed. */
  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    if (process.onExit().join().exitValue() != 0) {
      throw failure();
    }
  }

  private Stream<String> lines() {
    return process.inputReader(StandardCharsets.UTF_8).lines();
  }

  private IOException failure() {
    return new IOException(
        "The peer " + script + " failed; docs/performance.md lists what it needs");
  }
}
