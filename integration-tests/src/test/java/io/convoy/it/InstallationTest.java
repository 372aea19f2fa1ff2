package io.convoy.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which the jar gets into a JVM. */
@Tag("slow")
class InstallationTest {
  private static final String VERSION = System.getProperty("convoy.version");

  @TempDir Path folder;

  @Test
  void aNewMavenProjectBuildsTheReadmesExampleWhichRunsWithPackages() throws Exception {
    Path repository = folder.resolve("repository");
    publish(repository, "convoy-parent", "pom", Launch.HOME.resolve("pom.xml"));
    publish(repository, "convoy-spark", "pom", Launch.JAR.resolveSibling("reduced-pom.xml"));
    publish(repository, "convoy-spark", "jar", Launch.JAR);
    Files.writeString(
        folder.resolve("pom.xml"),
        """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>example</groupId><artifactId>job</artifactId><version>1</version>
          <properties><maven.compiler.release>17</maven.compiler.release></properties>
          <dependencies>
            <dependency>
              <groupId>io.convoy</groupId><artifactId>convoy-spark</artifactId>
              <version>%s</version><scope>provided</scope>
            </dependency>
            <dependency>
              <groupId>org.apache.spark</groupId><artifactId>spark-sql_%s</artifactId>
              <version>%s</version><scope>provided</scope>
            </dependency>
          </dependencies>
        </project>
        """
            .formatted(VERSION, Launch.SCALA, org.apache.spark.package$.MODULE$.SPARK_VERSION()));
    Files.writeString(
        Files.createDirectories(folder.resolve("src/main/java")).resolve("Job.java"),
        readmesJava());
    Launch build =
        Launch.of(
            folder,
            List.of(
                Launch.HOME.resolve("mvnw").toString(),
                "--batch-mode",
                "-Dmaven.repo.local=" + repository,
                "-Dmaven.repo.local.tail=" + System.getProperty("localRepository"),
                "package"));
    assertThat(build.exitCode()).as(build.output()).isZero();

    Samples.model(folder.resolve("resnet50.onnx"));
    Samples.photos(folder.resolve("photos"), 2, 300, 260);
    Files.write(folder.resolve("labels.txt"), Collections.nCopies(1000, "label"));
    Path ivy =
        Files.writeString(
            folder.resolve("ivy.xml"),
            """
            <ivysettings>
              <settings defaultResolver="own"/>
              <resolvers><ibiblio name="own" m2compatible="true" root="%s"/></resolvers>
            </ivysettings>
            """
                .formatted(repository.toUri()));
    Launch job =
        Launch.of(
            folder,
            Launch.submit(
                "local[2]",
                List.of(
                    Launch.PLUGIN,
                    "spark.jars.ivySettings=" + ivy,
                    "spark.jars.ivy=" + folder.resolve("ivy")),
                "--packages",
                "io.convoy:convoy-spark:" + VERSION,
                "--class",
                "Job",
                "target/job-1.jar"));
    assertThat(job.output()).contains("Convoy opened device");
    assertThat(job.exitCode()).as(job.output()).isZero();
  }

  @Test
  void oneJvmRunsSeveralApplicationsSessionsAndCopiesOfTheJar() throws Exception {
    Launch launch =
        Launch.of(
            folder,
            Launch.java(
                List.of(Launch.TEST_CLASSES), Copies.class.getName(), Launch.JAR.toString()));

    assertThat(launch.lines("result "))
        .as(launch.output())
        .containsExactly("6.0", "6.0", "6.0", "6.0");
    assertThat(launch.lines("refused "))
        .singleElement()
        .asString()
        .contains("convoy_conv2d", "spark.plugins=io.convoy.spark.ConvoyPlugin");
  }

  @Test
  void severalJvmsStartAtOnceWithOneEmptyCacheAndOneTemporaryFolder() throws Exception {
    Map<String, String> shared = Map.of("XDG_CACHE_HOME", folder.toString());
    List<String> explain =
        Launch.java(
            List.of(Launch.JAR),
            "-Djava.io.tmpdir=" + folder,
            "io.convoy.spark.cli.Main",
            "explain",
            "--layer=input=4x8x8 weights=4x4x1x1");
    Callable<Launch> launch = () -> Launch.of(folder, shared, explain);
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<Launch>> launches =
        new ArrayList<>(threads.invokeAll(Collections.nCopies(4, launch)));
    launches.add(threads.submit(launch)); // On what they left in the cache.
    threads.shutdown();
    for (Future<Launch> each : launches) {
      assertThat(each.get().exitCode()).as(each.get().output()).isZero();
    }
    assertThat(folder.resolve("convoy")).isNotEmptyDirectory();
  }

  private static void publish(Path repository, String artifact, String type, Path file)
      throws Exception {
    Path version =
        Files.createDirectories(repository.resolve("io/convoy/" + artifact + "/" + VERSION));
    Files.copy(file, version.resolve(artifact + "-" + VERSION + "." + type));
  }

  /** Its last statement is made to run, if it only builds a DataFrame. */
  private static String readmesJava() throws Exception {
    Matcher block =
        Pattern.compile("(?s)```java\n((?:import [^\n]*\n|\n)*)(.*?)```")
            .matcher(Files.readString(Launch.HOME.resolve("README.md")));
    assertThat(block.find()).isTrue();
    String code = block.group(2);
    boolean acts = code.matches("(?s).*\\.(show|write|collect|count).*");
    return """
    import static org.apache.spark.sql.functions.*;
    import io.convoy.spark.*;
    import org.apache.spark.sql.*;
    %s
    public class Job {
      SparkSession spark = SparkSession.builder().getOrCreate();
      Dataset<Row> photos = spark.read().format("binaryFile").load("photos");

      public static void main(String[] arguments) throws Exception {
        new Job().run();
      }

      void run() throws Exception {
        %s
      }
    }
    """
        .formatted(block.group(1), acts ? code : code.replaceFirst(";\\s*$", ".show();"));
  }

  public static final class Copies {
    private static final String QUERY =
        "SELECT convoy_conv2d(array(array(array(3))), array(array(array(array(2))))).data[0]";

    public static void main(String[] arguments) throws Exception {
      for (String plugins :
          List.of("io.convoy.spark.ConvoyPlugin", "", "io.convoy.spark.ConvoyPlugin")) {
        URL[] jar = {Path.of(arguments[0]).toUri().toURL()};
        Thread.currentThread().setContextClassLoader(new URLClassLoader(jar));
        try (SparkSession spark =
            SparkSession.builder()
                .master("local[1]")
                .config("spark.plugins", plugins)
                .config("spark.ui.enabled", false)
                .getOrCreate()) {
          for (SparkSession session : List.of(spark, spark.newSession())) {
            System.out.println("result " + session.sql(QUERY).first().get(0));
          }
        } catch (IllegalArgumentException e) {
          System.out.println("refused " + e.getMessage());
        }
      }
    }
  }
}
