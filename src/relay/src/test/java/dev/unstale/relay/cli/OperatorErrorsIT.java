package dev.unstale.relay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Every command names the cause and the next move when a server will not serve it. */
class OperatorErrorsIT {

  private static final List<String> NEED_POSTGRES =
      List.of(
          "status",
          "dead list",
          "dead show 1",
          "dead retry --all",
          "dead discard --all",
          "evict k",
          "evict k --wait",
          "replay --since 1m",
          "why k",
          "doctor",
          "audit --query VALUES(1,2)",
          "targets list",
          "targets forget eu",
          "ack");
  private static final List<String> NEED_REDIS =
      List.of(
          "evict k --direct",
          "evict k --direct --prefix",
          "why k",
          "doctor",
          "audit --query VALUES(1,2)");

  @AutoClose private final Operator operator = new Operator("requirepass right");
  private final TestDatabase database = operator.database;

  @Test
  void postgresIsDownOrRefuses() {
    TestDatabase wrongPassword =
        new TestDatabase(database.port(), database.name(), database.user(), "hunter2");
    try (FaultProxy down = FaultProxy.to(database.port())) {
      down.refuse();
      allFail(
          NEED_POSTGRES,
          "UNSTALE_DATABASE_URL",
          database.via(down.port()).url(),
          "Check that it is up");
    }
    allFail(
        NEED_POSTGRES, "UNSTALE_DATABASE_URL", wrongPassword.url(), "Check the user and password");
    allFail(NEED_POSTGRES, "UNSTALE_DATABASE_URL", database.createRole().url(), "grant_relay");
    allFail(
        NEED_POSTGRES,
        "UNSTALE_DATABASE_URL",
        PostgresServer.shared().createDatabase().url(),
        "unstale migrate");
  }

  @Test
  void redisIsDownOrRefuses() {
    allFail(
        NEED_REDIS,
        "UNSTALE_REDIS_URL",
        "redis://:hunter2@" + operator.redis.address(),
        "password");
    operator.redis.kill();
    allFail(NEED_REDIS, "UNSTALE_REDIS_URL", operator.redis.url(), operator.redis.address());
  }

  @Test
  void migrateNamesWhatIsInItsWay() {
    TestDatabase empty = PostgresServer.shared().createDatabase();
    List<String> migrate = List.of("migrate");
    allFail(migrate, "UNSTALE_DATABASE_URL", empty.createRole().url(), "As the database's owner");
    allFail(migrate, "UNSTALE_DATABASE_URL", empty.url() + "?sslmode=require", "Check sslmode");

    empty.execute("CREATE SCHEMA unstale; CREATE TABLE unstale.mine ()");
    allFail(migrate, "UNSTALE_DATABASE_URL", empty.url(), "Rename or drop it");
  }

  private void allFail(List<String> commands, String setting, String url, String nextMove) {
    operator.environment.put(setting, url);
    for (String command : commands) {
      assertThat(operator.says(1, command.split(" ")))
          .as(command)
          .contains(nextMove)
          .doesNotContain("hunter2", "Exception");
    }
  }
}
