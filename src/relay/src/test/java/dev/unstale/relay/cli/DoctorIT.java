package dev.unstale.relay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.RedisCluster;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DoctorIT {

  @AutoClose
  private final Operator operator =
      new Operator(
          "user narrow on >pw ~product:* ~unstale:* +@all", "user weak on >pw ~* +@all -unlink");

  @Test
  void canaryPassesOnlyThroughTheRelaysOwnRedis() {
    try (RelayProcess relay = operator.startRelay("--key-prefix", "app:")) {
      assertThat(operator.says(1, "doctor")).contains("The relay's key-prefix is \"app:\"");

      operator.environment.put("UNSTALE_KEY_PREFIX", "app:");
      assertThat(operator.says(0, "doctor"))
          .as(relay.log())
          .contains("A canary went", "advice", "No faults");
      assertThat(operator.redis.client().keys("*canary*")).isEmpty();
      assertThat(
              operator.says(
                  1, "doctor", "--timeout", "100ms", "--redis-url", operator.redis.url() + "/1"))
          .contains("still in Redis", "another Redis or database number");
    }
  }

  @Test
  void namesMissingGrantsAndPermissions() {
    TestDatabase role = operator.database.createRole();
    operator.database.execute("SELECT unstale.grant_relay(?)", role.user());
    operator.environment.put("UNSTALE_DATABASE_URL", role.url());
    assertThat(operator.says(1, "doctor"))
        .contains("has the relay's grants", "has no leader", "No canary");

    operator.database.execute("REVOKE DELETE ON unstale.outbox FROM " + role.user());
    assertThat(operator.says(1, "doctor", "--redis-url", as("weak")))
        .contains("lacks DELETE on outbox", "grant_relay('" + role.user(), "+unlink");
    assertThat(operator.says(1, "doctor", "--redis-url", as("narrow")))
        .contains("may delete only some keys");
    assertThat(
            operator.says(
                1, "doctor", "--redis-url", as("narrow"), "--allowed-prefixes", "product:,cart:"))
        .contains("~cart:*");
  }

  @Test
  void everyCommandWorksOnCluster() {
    try (RedisCluster cluster = RedisCluster.start(0);
        RelayProcess relay = RelayProcess.start(operator.database.url(), cluster.url())) {
      relay.awaitReady();
      operator.environment.put("UNSTALE_REDIS_URL", cluster.url());
      String puts = "SELECT count(unstale.put('k:' || i, 'v', 1)) FROM generate_series(1, 50) i";
      String audit = "SELECT 'k:' || i, 'v' FROM generate_series(1, 50) i";
      operator.database.execute(puts);
      operator.says(0, "evict", "k:1", "--wait");

      Operator.until(() -> operator.run("status").exitCode() == 0);
      operator.says(0, "doctor");
      assertThat(operator.says(0, "why", "k:2")).contains("below version 1");
      assertThat(operator.says(0, "why", "K::3")).contains("Redis has k:3");
      operator.says(0, "evict", "--prefix", "k:2", "--wait");
      operator.says(0, "evict", "--prefix", "k:3", "--direct");
      // Left are 10 to 19, 4 to 9 and 40 to 50.
      assertThat(operator.says(0, "audit", "--query", audit)).contains("among 27 cached");
    }
  }

  private String as(String user) {
    return "redis://" + user + ":pw@" + operator.redis.address();
  }
}
