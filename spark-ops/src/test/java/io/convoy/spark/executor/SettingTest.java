package io.convoy.spark.executor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;

class SettingTest {
  /** Run with {@code -Dconvoy.docs=write} to renew the table. */
  @Test
  void theManualListsEverySetting() throws IOException {
    Path page = Path.of(System.getProperty("convoy.home"), "docs", "configuration.md");
    String table =
        Arrays.stream(Setting.values())
            .map(setting ->
                String.join(
                    " | ",
                    "| `" + setting.key + "`",
                    setting.byDefault.isEmpty() ? "" : "`" + setting.byDefault + "`",
                    setting.scope.name().toLowerCase(Locale.ROOT),
                    setting.meaning + " |\n"))
            .collect(
                Collectors.joining(
                    "", "| Setting | Default | Set for | Meaning |\n|---|---|---|---|\n", ""));
    String expected =
        Files.readString(page)
            .replaceFirst("\\| Setting \\|.*\n(\\|.*\n)*", Matcher.quoteReplacement(table));
    if ("write".equals(System.getProperty("convoy.docs"))) {
      Files.writeString(page, expected);
    }
    assertThat(page).content().contains(table);
  }

  @Test
  void aSizeIsChecked() {
    SparkConf conf = new SparkConf(false).set(Settings.DEVICE_MEMORY, " 2G");
    assertThat(Setting.DEVICE_MEMORY.bytesIn(conf)).contains(2L << 30);
    assertThat(Setting.PINNED_MEMORY.bytesIn(conf)).isEmpty();
    assertThatThrownBy(() -> Setting.PINNED_MEMORY.bytesIn(conf.set(Settings.PINNED_MEMORY, "512")))
        .hasMessage("Invalid spark.convoy.memory.pinned '512': expected a size of 1m or more");
  }

  @Test
  void theKernelsAreChecked() {
    SparkConf conf = new SparkConf(false);
    assertThat(Setting.portableIn(conf)).isFalse();
    assertThat(Setting.portableIn(conf.set(Settings.KERNELS, "Portable "))).isTrue();
    assertThatThrownBy(() -> Setting.portableIn(conf.set(Settings.KERNELS, "cuda")))
        .hasMessage("Invalid spark.convoy.kernels 'cuda': expected one of auto, portable");
  }

  @Test
  void aMisspeltSettingIsNoticed() {
    SparkConf conf =
        new SparkConf(false).set(Settings.DEVICE, "cpu").set("spark.convoy.devise", "cpu");
    assertThat(Setting.unknownIn(conf)).containsExactly("spark.convoy.devise");
  }
}
