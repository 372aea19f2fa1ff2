package io.convoy.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class NpyTest {
  @Test
  void readsEachWidthByteOrderAndAxisOrder() {
    assertThat(
            read(
                    "'>f8'",
                    "False",
                    "(2,)",
                    ByteBuffer.allocate(16).putDouble(1.5).putDouble(-2).array())
                .values())
        .containsExactly(1.5, -2.0);
    assertThat(read("'<f2'", "False", "(3,)", new byte[] {0, 0x3C, 0, (byte) 0xC1, 1, 0}).values())
        .containsExactly(1.0, -2.5, 0x1p-24);
    assertThat(read("'|u1'", "False", "()", new byte[] {-1}).values()).containsExactly(255.0);
    Tensor columnMajor = read("'|i1'", "True", "(2, 3)", new byte[] {1, 4, 2, 5, 3, -6});
    assertThat(columnMajor.shape()).isEqualTo(Shape.of(2, 3));
    assertThat(columnMajor.values()).containsExactly(1.0, 2.0, 3.0, 4.0, 5.0, -6.0);
  }

  @Test
  void readsWhatItWrites() {
    Tensor tensor = Tensor.of(Shape.of(1, 2, 2), 0.1f, -3, 1e30f, 0);
    byte[] file = Npy.write(tensor);
    assertThat((file.length - 16) % 64).isZero();
    assertThat(Npy.read(file).bytes()).isEqualTo(tensor.bytes());
  }

  @Test
  void saysWhatIsWrong() {
    assertThatThrownBy(
            () -> Npy.read("PK an archive of arrays".getBytes(StandardCharsets.US_ASCII)))
        .hasMessageContaining(".npz");
    assertThatThrownBy(() -> read("'|O'", "False", "(1,)", new byte[8]))
        .hasMessageContaining("must be floats, integers");
    assertThatThrownBy(() -> read("'<f4'", "False", "(999999999, 999999999)", new byte[8]))
        .hasMessageContaining("8 bytes do not hold");
    assertThatThrownBy(() -> read("'>i8'", "False", "(1,)", new byte[] {1, 0, 0, 0, 0, 0, 0, 0}))
        .hasMessageContaining("32 bits");
  }

  private static Tensor read(String type, String fortran, String shape, byte[] data) {
    String header =
        "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
    String file =
        "\u0093NUMPY\1\0"
            + (char) header.length()
            + "\0"
            + header
            + new String(data, StandardCharsets.ISO_8859_1);
    return Npy.read(file.getBytes(StandardCharsets.ISO_8859_1));
  }
}
