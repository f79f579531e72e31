package dev.unstale.relay.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class AlertRulesTest {
  static final Path RULES = Path.of("../../config/alerts.yml");
  private static final Path RULE_TESTS = Path.of("src/test/resources/monitor/alerts-test.yml");

  @Test
  void promtoolAcceptsTheRules() {
    assertThat(promtool("check", RULES)).contains("SUCCESS");
  }

  @Test
  void theRulesPassTheirUnitTests() {
    assertThat(promtool("test", RULE_TESTS)).contains("SUCCESS");
  }

  @Test
  void everyAlertIsTestedAndInTheManual() throws IOException {
    List<String> alerts =
        Pattern.compile("- alert: (\\w+)")
            .matcher(Files.readString(RULES))
            .results()
            .map(match -> match.group(1))
            .toList();

    assertThat(Files.readString(RULE_TESTS)).contains(alerts);
    assertThat(Files.readString(Path.of("../../docs/monitoring.md"))).contains(alerts);
  }

  private static String promtool(String command, Path file) {
    String promtool = Programs.find("promtool", "TEST_PROMTOOL");
    return CommandResult.of(new ProcessBuilder(promtool, command, "rules", file.toString()))
        .orThrow()
        .stdout();
  }
}
