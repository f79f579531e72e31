package dev.unstale.relay.daemon;

import static dev.unstale.relay.daemon.Stack.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** What is removed from the outbox, when, and with which rights. */
class PruningIT {
  @Test
  void rowsStayUntilTheSlowestTargetHasHadThemForItsRetention() {
    try (Stack stack = new Stack();
        Stack other = new Stack(stack.database)) {
      stack.startRelay("--retention=1s", "--again-delay=0");
      RelayProcess slow = other.startRelay("--retention=1s", "--again-delay=0", "--target=slow");
      stack.sql("SELECT unstale.evict('early')");
      until(() -> stack.outboxRows() == 0);
      slow.kill();

      other.cacheAndEvict(stack.database, "kept");
      until(
          () ->
              stack.database.queryBoolean(
                  """
                  SELECT count(*) = 0 OR bool_and(applied_at > created_at + interval '3 s')
                  FROM unstale.target, unstale.outbox WHERE name = 'default'"""));
      assertThat(stack.outboxRows()).isOne();

      other.startRelay("--retention=1s", "--again-delay=0", "--target=slow");
      other.awaitGone("kept");
      until(() -> stack.outboxRows() == 0);
    }
  }

  @Test
  void aHeldSnapshotAndAnIdleTransactionHoldUpNoRow() throws SQLException {
    try (Stack stack = new Stack()) {
      stack.startRelay("--retention=1s", "--again-delay=0");
      try (Connection report = stack.database.begin()) {
        TestDatabase.execute(report, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        stack.sql("SELECT unstale.evict_all(array_agg('k' || n)) FROM generate_series(1, 20000) n");
        until(() -> stack.outboxRows() == 0);
        TestDatabase.execute(report, "SELECT pg_current_xact_id()");

        stack.cacheAndEvict(stack.database, "k");

        stack.awaitGone("k");
      }
    }
  }

  @Test
  void aRoleWithOnlyGrantRelayDoesEverything() {
    try (Stack stack = new Stack()) {
      RelayProcess.command("migrate", "--database-url=" + stack.database.url()).orThrow();
      TestDatabase role = stack.database.createRole();
      stack.sql("SELECT unstale.grant_relay(?::name)", role.user());
      // A crash leaves the log like this.
      stack.sql(
          "DELETE FROM unstale.live_log; CREATE TABLE t (id int); SELECT unstale.track('t', 'a:t:{id}')");
      RelayProcess relay =
          stack
              .launchThrough(role, "--no-migrate", "--retention=2s", "--allowed-prefixes=a:")
              .awaitReady();
      stack.redis().mset("a:key", "v", "a:swept:1", "v", "a:t:1", "v");

      stack.apply(
          """
          SELECT unstale.evict('a:key'), unstale.put('a:put', 'v', 1), unstale.evict_prefix('a:swept:'),
            unstale.evict('outside');
          TRUNCATE t""");

      assertThat(stack.redis().keys("a:*")).containsExactly("a:put");
      assertThat(role.queryString("SELECT cache_key FROM unstale.dead_letter"))
          .isEqualTo("outside");
      assertThat(role.queryString("SELECT template FROM unstale.tracked")).isEqualTo("a:t:{id}");
      until(
          () ->
              relay.get("/metrics").body().contains("unstale_dead_letters{target=\"default\"} 1"));
      until(() -> stack.outboxRows() == 0);
      assertThat(relay.log()).doesNotContain("permission denied");
    }
  }
}
