package io.convoy.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.convoy.ops.WeightsReshape;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.testing.Fork;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What starting OpenCL does to a JVM can only be seen in a new one. */
class ProcessSafetyTest {
  @Test
  void theJvmKeepsItsSignalHandlersAndItsArithmetic(@TempDir Path cache) throws Exception {
    Fork fork = Fork.run(Map.of("XDG_CACHE_HOME", cache.toString()), Probe.class);

    assertThat(fork.output())
        .contains(
            "compiled 1",
            "changed handlers []",
            "7 / 0 threw ArithmeticException",
            "wrong divisions meanwhile 0");
    assertThat(fork.exitCode()).isZero();
  }

  /** Another thread may be handing an earlier list to a new process. */
  @Test
  void aChangeOfTheEnvironmentLeavesEarlierListsWhole() throws Exception {
    Environment.set("CONVOY_TEST", "first");
    Pointer list = Environment.variable().getPointer(0);
    String[] before = list.getStringArray(0);

    Environment.set("CONVOY_TEST", "second");
    assertThat(printedByAChild("CONVOY_TEST")).isEqualTo("second\n");
    Environment.remove("CONVOY_TEST");

    assertThat(printedByAChild("CONVOY_TEST")).isEmpty();
    assertThat(list.getStringArray(0)).contains("CONVOY_TEST=first").isEqualTo(before);
  }

  @Test
  void aChildProcessSeesEveryDriverThatTheUserListed() throws Exception {
    Fork fork = Fork.run(Map.of("OCL_ICD_FILENAMES", "first.so:second.so"), CutTheList.class);

    assertThat(fork.output()).contains("cut first.so\n", "restored first.so:second.so\n");
  }

  /** Does to the list what Khronos's loader does, since Debian's leaves it alone. */
  static final class CutTheList {
    public static void main(String[] arguments) throws IOException {
      String name = "OCL_ICD_FILENAMES";
      String whole = name + "=" + System.getenv(name);
      for (Pointer entry : Environment.variable().getPointer(0).getPointerArray(0)) {
        if (entry.getString(0).equals(whole)) {
          entry.setByte(whole.indexOf(':'), (byte) 0);
        }
      }
      System.out.print("cut " + printedByAChild(name));
      OpenCl.devices();
      System.out.print("restored " + printedByAChild(name));
    }
  }

  private static String printedByAChild(String variable) throws IOException {
    Process child = new ProcessBuilder("printenv", variable).start();
    return new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }

  @Test
  void fallingBackToACpuIsLoggedOnceWithTheReason() throws Exception {
    Fork fork = Fork.run(Map.of("CUDA_VISIBLE_DEVICES", ""), ChooseTwice.class);

    assertThat(
            fork.output()
                .lines()
                .filter(line ->
                    line.contains("Convoy runs on the CPU device") && line.contains(", because ")))
        .hasSize(fork.output().contains("gpu false") ? 1 : 0);
    assertThat(fork.exitCode()).isZero();
  }

  @Test
  void withoutADriverTheErrorSaysWhatToInstall(@TempDir Path noDrivers) throws Exception {
    Fork fork =
        Fork.run(
            Map.of("OCL_ICD_VENDORS", noDrivers + "/", "OCL_ICD_FILENAMES", ""), ChooseTwice.class);

    assertThat(fork.output()).contains("Cannot find an OpenCL device", "pocl-opencl-icd");
  }

  /** PoCL plays NVIDIA's driver, under its name. A driver that the loader was told of is listed. */
  @Test
  void anUnlistedNvidiaDriverIsAddedToTheSystemsOwn(@TempDir Path libraries, @TempDir Path vendors)
      throws Exception {
    Path pocl = Path.of(Fork.run(Map.of(), FindPocl.class).output().strip());
    Files.createSymbolicLink(libraries.resolve(VendorFolder.NVIDIA_LIBRARY), pocl);
    Files.writeString(vendors.resolve("other.icd"), "libother.so\n");
    Map<String, String> environment = Map.of("LD_LIBRARY_PATH", libraries.toString());

    assertThat(Fork.run(environment, ListDrivers.class, vendors.toString()).output().strip())
        .isEqualTo("[libnvidia-opencl.so.1, libother.so]");
    assertThat(Fork.run(environment, ChooseTwice.class).exitCode()).isZero();
    Files.writeString(vendors.resolve("nvidia.icd"), "libnvidia-opencl.so.1\n");
    assertThat(Fork.run(environment, ListDrivers.class, vendors.toString()).output().strip())
        .isEqualTo("unchanged");
  }

  static final class Probe {
    static volatile int zero;
    static volatile boolean finished;

    public static void main(String[] arguments) throws InterruptedException {
      Map<Integer, Long> before = handlers();
      AtomicLong wrong = new AtomicLong();
      // Another query's task, dividing and forcing safepoints while OpenCL starts.
      Thread neighbour =
          new Thread(() -> {
            for (int i = 0; !finished; i++) {
              wrong.addAndGet(divide().startsWith("threw") ? 0 : 1);
              if (i % 20000 == 0) {
                System.gc();
              }
            }
          });
      neighbour.start();
      try (Context context = new Context(Device.choose("cpu"), Context.defaultCacheFolder());
          Queue queue = context.newQueue()) {
        WeightsReshape.run(queue, Tensor.of(Shape.of(1, 1, 1, 2), 1, 2), null, 1).close();
        queue.finish();
        System.out.println("compiled " + context.compilations());
      } finally {
        finished = true;
      }
      neighbour.join();
      Map<Integer, Long> after = handlers();
      System.out.println(
          "changed handlers "
              + before.keySet().stream()
                  .filter(signal -> !before.get(signal).equals(after.get(signal)))
                  .toList());
      System.out.println("7 / 0 " + divide() + "\nwrong divisions meanwhile " + wrong);
    }

    static String divide() {
      try {
        return "gave " + 7 / zero;
      } catch (ArithmeticException e) {
        return "threw ArithmeticException";
      }
    }

    static Map<Integer, Long> handlers() {
      Map<Integer, Long> handlers = new TreeMap<>();
      for (int signal = 1; signal < 32; signal++) {
        Memory action = new Memory(256);
        action.clear();
        SignalHandlers.Libc.load().sigaction(signal, null, action);
        handlers.put(signal, action.getLong(0));
      }
      return handlers;
    }
  }

  static final class ChooseTwice {
    public static void main(String[] arguments) {
      Device.choose("auto");
      System.out.println("gpu " + Device.choose("auto").isGpu());
    }
  }

  static final class FindPocl {
    public static void main(String[] arguments) throws IOException {
      OpenCl.devices();
      String mapping =
          Files.readAllLines(Path.of("/proc/self/maps")).stream()
              .filter(line -> line.contains("/libpocl.so"))
              .findFirst()
              .orElseThrow();
      System.out.println(mapping.substring(mapping.indexOf('/')));
    }
  }

  static final class ListDrivers {
    public static void main(String[] arguments) throws IOException {
      try (VendorFolder folder = VendorFolder.addingNvidia(Path.of(arguments[0])).orElse(null)) {
        if (folder == null) {
          System.out.println("unchanged");
          return;
        }
        Set<String> drivers = new TreeSet<>();
        for (File file : new File(folder.location()).listFiles()) {
          drivers.add(Files.readString(file.toPath()).strip());
        }
        System.out.println(drivers);
      }
    }
  }
}
