package io.convoy.it;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs a program against the packaged jar and the Spark that the build fetched. */
record Launch(int exitCode, String output) {
  static final Path HOME = Path.of(System.getProperty("convoy.home"));
  static final String TARGET = System.getProperty("convoy.target", "target");
  static final Path JAR = HOME.resolve("spark-ops/" + TARGET + "/convoy-spark.jar");
  static final Path SPARK =
      JAR.resolveSibling("spark-" + org.apache.spark.package$.MODULE$.SPARK_VERSION());

  static Launch of(Path folder, List<String> command) throws IOException, InterruptedException {
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_HOME",
                SPARK.toString(),
                "SPARK_SCALA_VERSION",
                scala.util.Properties.versionNumberString().substring(0, 4),
                "SPARK_LOCAL_IP",
                "127.0.0.1"));
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return new Launch(process.waitFor(), output);
  }

  static Launch convoy(Path folder, String... arguments) throws IOException, InterruptedException {
    return of(
        folder,
        Stream.concat(Stream.of(HOME.resolve("bin/convoy").toString()), Stream.of(arguments))
            .toList());
  }
}
