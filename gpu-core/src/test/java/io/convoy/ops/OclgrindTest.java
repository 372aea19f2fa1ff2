package io.convoy.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.engine.DeviceJpegTest;
import io.convoy.engine.ImageStepsTest;
import io.convoy.kernels.Target;
import io.convoy.onnx.AgreementTest;
import io.convoy.testing.Fork;
import io.convoy.testing.Reference;
import io.convoy.tuning.Candidates;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The kernels that AMD and Intel GPUs get, in a simulator that sees races and stray accesses. */
@Tag("slow")
class OclgrindTest {
  @Test
  void portableKernelsAreClean(@TempDir Path scratch) throws Exception {
    Path log = scratch.resolve("oclgrind.log");
    // JOCL calls the OpenCL loader directly, so the simulator has to come in as a driver.
    try (Stream<Path> found =
        Files.find(
            Path.of("/usr/lib"), 3, (file, attributes) -> file.endsWith("liboclgrind-rt-icd.so"))) {
      Files.writeString(scratch.resolve("oclgrind.icd"), found.findFirst().orElseThrow() + "\n");
    }
    Map<String, String> environment =
        Map.of(
            "OCL_ICD_VENDORS", scratch + "/",
            // Every access in the source then happens, and the simulator knows every instruction.
            "OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable -Dalways_inline=unused",
            // Its compiler crashes when called from two threads.
            "JAVA_TOOL_OPTIONS", "-XX:ActiveProcessorCount=1",
            "OCLGRIND_DATA_RACES", "1",
            "OCLGRIND_UNIFORM_WRITES", "1",
            "OCLGRIND_CHECK_API", "1",
            "OCLGRIND_LOG", log.toString(),
            "XDG_CACHE_HOME", scratch.toString());

    Fork fork = Fork.run(environment, SmallShapes.class, scratch.resolve("model.onnx").toString());

    assertThat(fork.output()).contains("Oclgrind", "all shapes agree");
    assertThat(log).content().isEmpty();
  }

  static final class SmallShapes {
    public static void main(String[] arguments) throws Exception {
      List<Target> portable = List.of(Target.PORTABLE_GPU);
      List<Reference> layers =
          List.of(
              Reference.square(3, 5, 3, 1, 1),
              Reference.square(17, 33, 1, 1, 0),
              Reference.square(16, 32, 2, 2, 1).grouped(2),
              Reference.square(5, 6, 3, 2, 1).transpose(),
              Reference.square(9, 9, 3, 2, 1).grouped(9),
              Reference.square(3, 6, 2, 1, 1).grouped(3));
      for (Reference layer : layers) {
        ConvCase conv = new ConvCase(layer, 2, 5, 6, 1);
        conv.checkFloats(portable, ConvCase.EACH_ALGORITHM);
        conv.checkIntegers(portable, ConvCase.EACH_ALGORITHM, layer.groups() > 1 ? "acl" : "onnx");
      }
      new ConvCase(Reference.square(18, 130, 1, 1, 0), 1, 10, 13, 1)
          .checkFloats(portable, Candidates::of);
      for (int width : List.of(32, 35)) {
        new ConvCase(Reference.square(3, 3, 5, 1, 2).grouped(3), 2, 3, width, 1)
            .checkFloats(portable, ConvCase.EACH_ALGORITHM);
      }
      ImageStepsTest.checkFilters(Target.PORTABLE_GPU, 5);
      AgreementTest.checkAttention(Target.PORTABLE_GPU, Path.of(arguments[0]));
      // The CPU's decoder reads untrusted bytes too.
      for (Target target : List.of(Target.PORTABLE_GPU, Target.CPU)) {
        assertThat(DeviceJpegTest.fuzz(target, 5, 40, 24)).isPositive();
      }
      System.out.println("all shapes agree");
    }
  }
}
