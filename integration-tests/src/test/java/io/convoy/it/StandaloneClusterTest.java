package io.convoy.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.runtime.OpenCl;
import io.convoy.spark.executor.ExecutorEngine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A master and two workers on loopback. PoCL plays a host with two devices. */
@Tag("slow")
class StandaloneClusterTest {
  private static final Map<String, String> TWO_DEVICES = Map.of("POCL_DEVICES", "pthread pthread");
  private static final int ROWS = 1200;
  private static final List<Process> DAEMONS = new ArrayList<>();

  @TempDir static Path folder;
  private static String master;

  @BeforeAll
  static void startCluster() throws Exception {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      master = "spark://localhost:" + free.getLocalPort();
    }
    start(
        "I have been elected leader",
        "-Dspark.master.rest.enabled=false",
        "org.apache.spark.deploy.master.Master",
        "--port",
        master.replaceFirst(".*:", ""));
    start(
        "Successfully registered",
        "-Dspark.resources.discoveryPlugin=io.convoy.spark.ConvoyDiscoveryPlugin",
        "-Dspark.worker.resource.gpu.amount=2",
        "-Dspark.convoy.device=cpu",
        "org.apache.spark.deploy.worker.Worker");
    start("Successfully registered", "org.apache.spark.deploy.worker.Worker");
  }

  @AfterAll
  static void stopCluster() {
    DAEMONS.forEach(Launch::stop);
  }

  @Test
  void theJarGivesTheSameOutputInClusterModeAsInLocalMode() throws Exception {
    Samples.model(folder.resolve("model.onnx"));
    Samples.photos(folder.resolve("photos"), 12, 300, 260);

    List<String> local = predict("local[2]", "client");
    assertThat(local).hasSize(12).doesNotHaveDuplicates();
    assertThat(predict(master, "cluster")).isEqualTo(local);
  }

  @Test
  void tasksRunOnTheDevicesThatSparkGaveThemAndTheDriverNeedsNone() throws Exception {
    Launch job = run("spark.executor.resource.gpu.amount=1", "spark.task.resource.gpu.amount=1");
    assertThat(job.lines("devices of "))
        .as(job.output())
        .containsExactlyInAnyOrder("localhost [0 by address 0]", "localhost [1 by address 1]");
  }

  @Test
  void withoutResourcesExecutorsOnOneHostTakeDifferentDevices() throws Exception {
    Launch job = run("spark.cores.max=4");
    assertThat(job.lines("devices of "))
        .as(job.output())
        .filteredOn(host -> host.startsWith("localhost"))
        .containsExactlyInAnyOrder("localhost [0]", "localhost [1]");
  }

  @Test
  void oneExecutorUsesEveryDevice() throws Exception {
    Launch job = run("spark.executor.cores=2");
    assertThat(job.lines("devices of "))
        .as(job.output())
        .singleElement()
        .asString()
        .endsWith("[0, 1]");
  }

  @Test
  void aKilledExecutorAndASpeculatedTaskCostNoRow() throws Exception {
    Launch job = run("spark.test.badDay=true", "spark.speculation=true", "spark.cores.max=4");
    assertThat(job.output())
        .contains("ExecutorLostFailure")
        .containsPattern("Killing attempt 0 .* as the attempt \\d+ succeeded");
  }

  private static Launch run(String... more) throws IOException, InterruptedException {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "spark.convoy.device=cpu",
                "spark.cores.max=2",
                "spark.executor.cores=1",
                "spark.scheduler.minRegisteredResourcesRatio=1",
                "spark.scheduler.maxRegisteredResourcesWaitingTime=300s"));
    settings.addAll(List.of(more));
    Map<String, String> noOpenCl =
        Map.of("OCL_ICD_VENDORS", Files.createTempDirectory(folder, "none") + "/");
    Launch job = Launch.of(folder, noOpenCl, Launch.submit(folder, master, settings, Job.class));
    assertThat(job.lines("right ")).as(job.output()).containsExactly("" + ROWS, "6.0");
    return job;
  }

  private static List<String> predict(String where, String mode) throws Exception {
    Path output = folder.resolve(mode);
    Launch job =
        Launch.of(
            folder,
            Launch.submit(
                where,
                List.of(
                    "spark.standalone.submit.waitAppCompletion=true",
                    "spark.master.rest.enabled=false",
                    "spark.convoy.device=cpu",
                    "spark.executor.cores=1",
                    "spark.cores.max=2"),
                "--deploy-mode",
                mode,
                "--class",
                "io.convoy.spark.cli.Main",
                Launch.JAR.toString(),
                "predict",
                "--model=" + folder.resolve("model.onnx"),
                "--preprocess=imagenet",
                "--input=" + folder.resolve("photos"),
                "--format=json",
                "--output=" + output));
    assertThat(output).as(job.output()).isDirectory();
    List<String> rows = new ArrayList<>();
    try (Stream<Path> files = Files.list(output)) {
      for (Path file : files.filter(name -> name.toString().endsWith(".json")).toList()) {
        rows.addAll(Files.readAllLines(file));
      }
    }
    return rows.stream().sorted().toList();
  }

  private static void start(String ready, String... arguments) throws Exception {
    List<String> command = Launch.java(List.of(Launch.JAR), arguments);
    // The last worker passes for another host, which is where Spark runs speculative attempts.
    String host = DAEMONS.size() == 2 ? "127.0.0.1" : "localhost";
    command.addAll(List.of("--host", host, "--webui-port", "0"));
    Path log = folder.resolve(DAEMONS.size() + ".log");
    if (!DAEMONS.isEmpty()) {
      command.addAll(
          List.of("--cores", "2", "--memory", "3g", "--work-dir", log + ".work", master));
    }
    Process daemon = Launch.start(folder, TWO_DEVICES, command, log);
    DAEMONS.add(daemon);
    for (int i = 0; i < 1200 && daemon.isAlive() && !Files.readString(log).contains(ready); i++) {
      Thread.sleep(100);
    }
    assertThat(log).content().contains(ready);
  }

  public static final class Job {
    private static final String TWICE =
        "convoy_conv2d(array(array(array(id))), array(array(array(array(2))))).data[0]";

    public static void main(String[] arguments) {
      SparkSession spark = SparkSession.builder().getOrCreate();
      boolean badDay = spark.conf().get("spark.test.badDay", "false").equals("true");
      MapFunction<Row, String> report =
          row -> {
            TaskContext task = TaskContext.get();
            if (badDay && task.attemptNumber() == 0 && row.getLong(0) == 210) {
              Runtime.getRuntime().halt(9);
            }
            if (badDay && task.attemptNumber() == 0 && row.getLong(0) == ROWS - 50) {
              Thread.sleep(300_000);
            }
            ResourceInformation gpu = task.resourcesJMap().get("gpu");
            return (row.getFloat(1) == 2 * row.getLong(0) ? row.getLong(0) : -1)
                + "|"
                + SparkEnv.get().executorId()
                + ":"
                + SparkEnv.get().blockManager().blockManagerId().host()
                + "|"
                + OpenCl.devices().indexOf(ExecutorEngine.get().context().device())
                + (gpu == null ? "" : " by address " + gpu.addresses()[0]);
          };
      List<String> rows =
          spark
              .range(0, ROWS, 1, 12)
              .selectExpr("id", TWICE)
              .map(report, Encoders.STRING())
              .collectAsList();
      System.out.println(
          "right "
              + IntStream.range(0, rows.size())
                  .filter(i -> rows.get(i).startsWith(i + "|"))
                  .count());
      Map<String, Set<String>> used = new TreeMap<>();
      for (String row : rows) {
        String[] fields = row.split("\\|", -1);
        used.computeIfAbsent(fields[1], executor -> new TreeSet<>()).add(fields[2]);
      }
      used.forEach((executor, devices) ->
          System.out.println("devices of " + executor.replaceFirst("\\d+:", "") + " " + devices));
      Row top =
          spark
              .sql("SELECT " + TWICE + " FROM VALUES (1), (3) t(id) ORDER BY id DESC LIMIT 1")
              .first();
      System.out.println("right " + top.getFloat(0));
      spark.stop();
    }
  }
}
