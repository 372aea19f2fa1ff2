package io.convoy.tensor;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TensorArchiveTest {
  private final byte[] file = randomBytes(1);

  @Test
  void filesThatTensorsNearlyFillAreSharedAndOtherTensorsCopied() throws Exception {
    byte[] other = randomBytes(2);
    Tensor[] tensors = {
      Tensor.of(Shape.of(2), 1, 2),
      over(file, 1_000_001, 999_000),
      over(other, 5, 1_900_000),
      Tensor.of(Shape.of(0)),
      over(file, 7, 900_000),
      Tensor.ofInts(Shape.of(1, 3), 3, 4, 5)
    };
    byte[][] archive = TensorArchive.write(tensors);

    assertThat(archive[archive.length - 2]).isSameAs(file);
    assertThat(archive[archive.length - 1]).isSameAs(other);
    assertThat(sizeOf(archive)).isLessThan(file.length + other.length + 2000);
    assertHolds(archive, tensors);
  }

  @Test
  void aSmallPartOfAFileTravelsWithoutTheRest() throws Exception {
    Tensor[] tensors = {over(file, 1234, 50_000)};
    byte[][] archive = TensorArchive.write(tensors);

    assertThat(sizeOf(archive)).isLessThan(52_000);
    assertHolds(archive, tensors);
  }

  private static void assertHolds(byte[][] archive, Tensor[] tensors) throws Exception {
    Tensor[] read = (Tensor[]) TensorArchive.read(archive);
    assertThat(read).hasSameSizeAs(tensors);
    for (int i = 0; i < read.length; i++) {
      assertThat(read[i]).hasToString(tensors[i].toString());
      assertThat(read[i].bytes()).isEqualTo(tensors[i].bytes());
    }
  }

  private static int sizeOf(byte[][] archive) {
    return Arrays.stream(archive).mapToInt(part -> part.length).sum();
  }

  private static Tensor over(byte[] bytes, int offset, int length) {
    return Tensor.over(ElementType.UINT8, Shape.of(length), ByteBuffer.wrap(bytes, offset, length));
  }

  private static byte[] randomBytes(int seed) {
    byte[] bytes = new byte[2_000_000];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
