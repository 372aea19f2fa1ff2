package io.convoy.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.convoy.ops.WeightsReshape;
import io.convoy.tensor.ElementType;
import io.convoy.tensor.Shape;
import io.convoy.tensor.Tensor;
import io.convoy.testing.Devices;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContextTest {
  @TempDir Path cache;

  @Test
  void aSecondContextLoadsProgramsFromDisk() {
    assertThat(compilationsInANewContext()).isOne();
    assertThat(compilationsInANewContext()).isZero();
  }

  @Test
  void aDamagedCacheOnlyCostsACompilation() throws IOException {
    compilationsInANewContext();
    for (File file : cache.resolve("programs").toFile().listFiles()) {
      Files.write(file.toPath(), Arrays.copyOf(Files.readAllBytes(file.toPath()), 100));
    }
    assertThat(compilationsInANewContext()).isOne();
    assertThat(compilationsInANewContext()).isZero();
  }

  @Test
  void aCacheThatOthersCanWriteToIsNotTrusted() throws IOException {
    compilationsInANewContext();
    Files.setPosixFilePermissions(
        cache.resolve("programs"), PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThat(compilationsInANewContext()).isOne();
  }

  @Test
  void poolsReuseBuffersAndClosingFreesThem() {
    Context context = new Context(Devices.device(), cache);
    DeviceBuffer first;
    try (Lease<DeviceBuffer> lease = context.borrow(1_000_000);
        Lease<PinnedBuffer> pinned = context.borrowPinned(5000)) {
      first = lease.buffer();
      assertThat(pinned.buffer().bytes()).isGreaterThanOrEqualTo(5000);
    }
    try (Lease<DeviceBuffer> again = context.borrow(900_000);
        Lease<DeviceBuffer> other = context.borrow(900_000)) {
      assertThat(again.buffer()).isSameAs(first);
      assertThat(other.buffer()).isNotSameAs(first);
    }
    context.close();
    assertThat(context.allocatedBytes()).isZero();
  }

  @Test
  void aBufferBeyondThePoolsLimitIsKeptUntilItIsTrimmedOrInTheWay() {
    try (Context context = new Context(Devices.device(), cache)) {
      context.limitPools(1 << 20, 1 << 20);
      context.borrow(8 << 20).close();
      assertThat(context.allocatedBytes()).isEqualTo(8 << 20);
      context.borrow(2 << 20).close();
      assertThat(context.allocatedBytes()).isEqualTo(2 << 20);
      context.trimPools();
      assertThat(context.allocatedBytes()).isZero();
    }
  }

  @Test
  void devicesAreChosenByKindPositionOrName() {
    Device first = OpenCl.devices().get(0);
    assertThat(Device.choose("auto")).isSameAs(first);
    assertThat(Device.choose("0")).isSameAs(first);
    assertThat(Device.choose(first.name().toUpperCase(Locale.ROOT))).isSameAs(first);
    assertThat(Device.choose("cpu").isGpu()).isFalse();
    assertThatThrownBy(() -> Device.choose("abacus"))
        .hasMessageContainingAll("'abacus'", first.name());
  }

  private int compilationsInANewContext() {
    try (Context context = new Context(Devices.device(), cache);
        Queue queue = context.newQueue();
        DeviceBuffer matrix =
            WeightsReshape.run(queue, Tensor.of(Shape.of(2, 1, 1, 2), 1, 2, 3, 4), null, 1)) {
      ByteBuffer result = ByteBuffer.allocate(16);
      queue.read(matrix.start(), result);
      assertThat(Tensor.ofBytes(ElementType.FLOAT32, Shape.of(4), result).values())
          .containsExactly(1.0, 3.0, 2.0, 4.0);
      return context.compilations();
    }
  }
}
