package io.convoy.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.convoy.testing.Devices;
import io.convoy.testing.OutsideData;
import io.convoy.testing.Reference;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Every row of the Arm Compute Library's validation shapes, with every algorithm that applies. */
@Execution(ExecutionMode.CONCURRENT)
class ShapeTableTest {
  private static final List<String> MODES = List.of("acl", "tflite", "onnx");

  @TestFactory
  Stream<DynamicTest> smallShapes() throws IOException {
    return rows(kind -> !kind.endsWith("large"));
  }

  @Tag("slow")
  @TestFactory
  Stream<DynamicTest> largeShapes() throws IOException {
    return rows(kind -> kind.endsWith("large"));
  }

  private static Stream<DynamicTest> rows(Predicate<String> kinds) throws IOException {
    return Files.readAllLines(OutsideData.path("conv-shapes.csv")).stream()
        .skip(1)
        .filter(line -> kinds.test(line.substring(0, line.indexOf(','))))
        .map(line -> DynamicTest.dynamicTest(line, () -> check(line)));
  }

  private static void check(String line) {
    int[] v = Arrays.stream(line.split(",", -1)).skip(1).mapToInt(Integer::parseInt).toArray();
    Reference reference =
        new Reference(
            v[3],
            v[4],
            v[15],
            new int[] {v[5], v[6]},
            new int[] {v[7], v[8]},
            new int[] {v[13], v[14]},
            new int[] {v[9], v[11], v[10], v[12]},
            false);
    assertThat(List.of(reference.outputSize(0, v[1]), reference.outputSize(1, v[2])))
        .containsExactly(v[16], v[17]);
    ConvCase conv = new ConvCase(reference, v[0], v[1], v[2], line.hashCode());
    conv.checkFloats(Devices.targets(), ConvCase.EACH_ALGORITHM);
    conv.checkIntegers(
        Devices.targets(),
        ConvCase.EACH_ALGORITHM,
        MODES.get(Math.floorMod(line.hashCode(), MODES.size())));
  }
}
