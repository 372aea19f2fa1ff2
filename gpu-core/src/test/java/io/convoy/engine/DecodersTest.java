package io.convoy.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DecodersTest {
  @Test
  void equalFilesAreWantedInWholeRounds() {
    Decoders decoders = new Decoders(16);
    assertThat(fill(decoders, 100, 100)).isEqualTo(16);
    assertThat(fill(decoders, 100, 100)).isEqualTo(16);
  }

  @Test
  void oneLargeFileWantsWorkForHalfOfTheCores() {
    Decoders decoders = new Decoders(16);
    assertThat(fill(decoders, 100, 1)).isEqualTo(704);
    decoders.clear();
    assertThat(fill(decoders, 1, 1)).isEqualTo(16);
  }

  @Test
  void theHostDecodesWhereMostCoresWouldWait() {
    assertThat(new Decoders(16).beatTheHost(7)).isFalse();
    assertThat(new Decoders(16).beatTheHost(8)).isTrue();
    assertThat(new Decoders(2).beatTheHost(0)).isFalse();
  }

  @Test
  void aGpuTakesAnyFileAlone() {
    Decoders decoders = new Decoders(1);
    assertThat(decoders.beatTheHost(0)).isTrue();
    assertThat(fill(decoders, 100, 1)).isOne();
  }

  private static int fill(Decoders decoders, long first, long others) {
    decoders.add(first);
    int files = 1;
    for (; decoders.wantMore(); files++) {
      decoders.add(others);
    }
    return files;
  }
}
