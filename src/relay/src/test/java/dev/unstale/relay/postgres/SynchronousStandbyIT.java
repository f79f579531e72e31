package dev.unstale.relay.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.relay.config.DatabaseUrl;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SynchronousStandbyIT {
  /** A commit that waits for a standby keeps its connection, even once its client has gone. */
  @Test
  void pruningDoesNotWaitForAStandbyThatIsAway() {
    try (PostgresServer server = PostgresServer.start()) {
      TestDatabase db = server.createDatabase();
      try (Database database = new Database(DatabaseUrl.parse(db.url()))) {
        new Migrations(database).migrateIfNeeded();
        new PostgresLedger(database, new RedisKeys("t", ""), Duration.ZERO, "r").register();
      }
      db.execute(
          """
          SELECT unstale.evict('k');
          INSERT INTO unstale.sweep (target, fingerprint, op, cache_key, waiting, ended_txid)
          VALUES ('t', '', 'evict_prefix', 'p', false, '3')""");
      db.execute(
          "UPDATE unstale.target SET repeated = pg_current_snapshot(), applied_at = 'infinity'");
      server.superuser().execute("ALTER SYSTEM SET synchronous_standby_names = 'away'");
      server.stop();
      server.restart();

      try (Database database = new Database(DatabaseUrl.parse(db.url()))) {
        History history = new History(database, Duration.ZERO);
        history.addMilestone();
        history.pruneSome();
      }

      assertThat(db.queryLong("SELECT count(*) FROM unstale.outbox")).isZero();
      assertThat(db.queryLong("SELECT count(*) FROM unstale.sweep")).isZero();
    }
  }
}
