package io.convoy.spark.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.convoy.runtime.Device.Identity;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceAddressesTest {
  /** OpenCL's order is not that of the bus. */
  private static final List<Identity> GPUS =
      List.of(
          new Identity("aa110000-0000-0000-0000-000000000000", "0000:af:00.0"),
          new Identity("aa220000-0000-0000-0000-000000000000", "0000:3b:00.0"),
          new Identity("bb330000-0000-0000-0000-000000000000", "0001:00:00.0"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0                                        |         | 1
          1                                        |         | 0
          2                                        |         | 2
          GPU-aa220000-0000-0000-0000-000000000000 |         | 1
          GPU-BB33                                 | 5,6,7   | 2
          00000000:AF:00.0                         |         | 0
          0001:00:00.0                             |         | 2
          3b:00.0                                  |         | 1
          4                                        | 6, 4,5  | 1
          0                                        | 6,4,0   | 2
          1                                        | 6,4,5   | 1
          """)
  void anAddressFindsItsDevice(String address, String visible, int position) {
    assertThat(new DeviceAddresses(GPUS, visible).find(address)).isEqualTo(position);
  }

  @ParameterizedTest
  @ValueSource(strings = {"3", "GPU-aa", "GPU-cc", "0000:01:00.0", "", "/dev/gpu0"})
  void anAddressThatFitsNoDeviceOrSeveralIsRefused(String address) {
    assertThatThrownBy(() -> new DeviceAddresses(GPUS, "0,1,2").find(address))
        .hasMessageContainingAll(
            "'" + address + "'", "GPU-bb33", "CUDA_VISIBLE_DEVICES is '0,1,2'");
  }

  @Test
  void discoveredAddressesLeadBackToTheirDevices() {
    List<Identity> nameless = List.of(new Identity(null, null), new Identity(null, null));
    List<Identity> sameUuid =
        List.of(new Identity("00", "0000:02:00.0"), new Identity("00", "0000:01:00.0"));
    for (List<Identity> devices : List.of(GPUS, nameless, sameUuid)) {
      DeviceAddresses addresses = new DeviceAddresses(devices, null);
      assertThat(addresses.all().stream().map(addresses::find))
          .containsExactlyElementsOf(IntStream.range(0, devices.size()).boxed().toList());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | [[a, b, c]]",
        "2 | [[a, c], [b]]",
        "3 | [[a], [b], [c]]",
        "4 | [[a], [b], [c], [a]]"
      })
  void executorsOnOneHostShareOutItsDevices(int executors, String shares) {
    assertThat(
            IntStream.range(0, executors)
                .mapToObj(rank -> TaskDevices.share(List.of("a", "b", "c"), rank, executors))
                .toList())
        .hasToString(shares);
  }
}
