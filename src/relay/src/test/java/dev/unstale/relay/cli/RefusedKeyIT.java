package dev.unstale.relay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.RelayProcess;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The story of a key that Redis refuses, told with nothing but the packaged jar. */
class RefusedKeyIT {

  @AutoClose
  private final Operator operator = new Operator("user relay on >pw ~product:* ~unstale:* +@all");

  @Test
  void goesThroughRetriesToTheDeadLettersAndBack() {
    String relayUrl = "redis://relay:pw@" + operator.redis.address();
    operator.redis.client().mset("cart:1", "old", "product:1", "old");
    try (RelayProcess relay =
        RelayProcess.start(operator.database.url(), relayUrl, "--max-attempts", "3")) {
      relay.awaitReady();
      assertThat(unstale(1, "evict", "cart:1", "product:1", "--wait"))
          .contains("REFUSED", "cart:1");
      assertThat(operator.redis.client().keys("*t:1")).containsExactly("cart:1");

      Operator.until(
          () -> operator.database.queryBoolean("SELECT count(*) = 1 FROM unstale.dead_letter"));
      assertThat(unstale(1, "status")).contains("unstale dead list");
      assertThat(unstale(0, "dead", "list", "--json"))
          .contains("NOPERM", "\"attempts\":3", "\"cache_key\":\"cart:1\"");
      assertThat(unstale(1, "why", "cart:1")).contains("unstale dead retry 1");
      assertThat(relay.log()).containsOnlyOnce("Some keys were not evicted (NOPERM");

      operator.redis.client().aclSetUser("relay", "~cart:*");
      assertThat(unstale(0, "dead", "retry", "1")).contains("Queued 1 dead letter");
      Operator.until(() -> !operator.redis.client().exists("cart:1"));
      assertThat(unstale(0, "status")).startsWith("Healthy");
    }
  }

  private String unstale(int exitCode, String... arguments) {
    CommandResult result = RelayProcess.command(operator.environment, arguments);
    assertThat(result.exitCode()).as(result.stdout() + result.stderr()).isEqualTo(exitCode);
    return result.stdout();
  }
}
