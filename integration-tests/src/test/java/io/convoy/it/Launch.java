package io.convoy.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Runs a program against the packaged jar and the Spark that the build fetched. */
record Launch(int exitCode, String output) {
  static final Path HOME = Path.of(System.getProperty("convoy.home"));
  static final String TARGET = System.getProperty("convoy.target", "target");
  static final Path JAR = HOME.resolve("spark-ops/" + TARGET + "/convoy-spark.jar");
  static final Path SPARK =
      JAR.resolveSibling("spark-" + org.apache.spark.package$.MODULE$.SPARK_VERSION());
  static final Path TEST_CLASSES = HOME.resolve("integration-tests/" + TARGET + "/test-classes");
  static final String SCALA = scala.util.Properties.versionNumberString().substring(0, 4);
  static final String PLUGIN = "spark.plugins=io.convoy.spark.ConvoyPlugin";

  static Launch of(Path folder, List<String> command) throws IOException, InterruptedException {
    return of(folder, Map.of(), command);
  }

  static Launch of(Path folder, Map<String, String> environment, List<String> command)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile("convoy-launch", ".log");
    Process process = start(folder, environment, command, log);
    try {
      return new Launch(
          process.waitFor(10, TimeUnit.MINUTES) ? process.exitValue() : -1, Files.readString(log));
    } finally {
      stop(process);
      Files.delete(log);
    }
  }

  static Launch convoy(Path folder, String... arguments) throws IOException, InterruptedException {
    return of(
        folder,
        Stream.concat(Stream.of(HOME.resolve("bin/convoy").toString()), Stream.of(arguments))
            .toList());
  }

  static Process start(Path folder, Map<String, String> environment, List<String> command, Path log)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_HOME",
                SPARK.toString(),
                "SPARK_SCALA_VERSION",
                SCALA,
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME",
                "localhost",
                "JAVA_HOME",
                System.getProperty("java.home")));
    builder.environment().putAll(environment);
    return builder.start();
  }

  static void stop(Process process) {
    List<ProcessHandle> family =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    family.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  /** A JVM with Spark and {@code more} on its class path. */
  static List<String> java(List<Path> more, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + HOME.resolve("bin/spark-jvm.options"));
    command.add("-cp");
    command.add(
        more.stream().map(path -> path + ":").reduce("", String::concat) + SPARK + "/jars/*");
    command.addAll(List.of(arguments));
    return command;
  }

  /** What {@code spark-submit} runs, with its default heap. */
  static List<String> submit(String master, List<String> settings, String... arguments) {
    List<String> command =
        java(List.of(), "-Xmx1g", "org.apache.spark.deploy.SparkSubmit", "--master", master);
    Stream.concat(Stream.of("spark.ui.enabled=false"), settings.stream())
        .forEach(setting -> command.addAll(List.of("--conf", setting)));
    command.addAll(List.of(arguments));
    return command;
  }

  /** Submits a class of these tests, with Convoy in {@code --jars} and its plugin set. */
  static List<String> submit(Path folder, String master, List<String> settings, Class<?> main) {
    String job = folder.resolve("job.jar").toString();
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "cf", job, "-C", TEST_CLASSES.toString(), ".");
    return submit(
        master,
        settings,
        "--conf",
        PLUGIN,
        "--jars",
        JAR.toString(),
        "--class",
        main.getName(),
        job);
  }

  /** The rest of each line of output that starts so. */
  List<String> lines(String start) {
    return output
        .lines()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()))
        .toList();
  }
}
