package io.convoy.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * The table in the manual is generated from the code. Run with {@code -Dconvoy.docs=write} to renew
 * it.
 */
class OperatorTableTest {
  private static final String HEADING = "| Operator | Attributes |\n|---|---|\n";

  @Test
  void theManualListsEveryOperator() throws IOException {
    Path page = Path.of(System.getProperty("convoy.home", "."), "docs", "operators.md");
    String text = Files.readString(page);
    String table =
        Operators.supported().entrySet().stream()
            .map(entry ->
                "| " + entry.getKey() + " | " + String.join(", ", entry.getValue()) + " |\n")
            .collect(Collectors.joining());
    String expected =
        text.substring(0, text.indexOf(HEADING))
                .replaceFirst("\\d+ operators", Operators.supported().size() + " operators")
            + HEADING
            + table;
    if ("write".equals(System.getProperty("convoy.docs"))) {
      Files.writeString(page, expected);
    }
    assertThat(page).hasContent(expected);
  }
}
