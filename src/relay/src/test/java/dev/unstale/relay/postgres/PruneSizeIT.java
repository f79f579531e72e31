package dev.unstale.relay.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.relay.config.DatabaseUrl;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PruneSizeIT {
  private static final String ROWS = "SELECT count(*) FROM unstale.outbox";

  private final TestDatabase db = PostgresServer.shared().createDatabase();

  /** No relay can begin a term while a prune runs. */
  @Test
  void largeValuesArePrunedAFewAtATime() {
    try (Database database = new Database(DatabaseUrl.parse(db.url()))) {
      new Migrations(database).migrateIfNeeded();
      new PostgresLedger(database, new RedisKeys("t", ""), Duration.ZERO, "r").register();
      db.execute(
          """
          ALTER TABLE unstale.outbox ALTER value SET STORAGE EXTERNAL;
          SELECT unstale.put('k', repeat('v', megabytes << 20), 1) FROM unnest('{5,5,17}'::int[]) megabytes;
          SELECT unstale.evict('k')""");
      db.execute(
          """
          INSERT INTO unstale.milestone VALUES (now(), '9999999:9999999:');
          UPDATE unstale.target SET repeated = '9999999:9999999:', applied_at = now()""");
      History history = new History(database, Duration.ofMinutes(15));

      assertThat(history.pruneSome()).isTrue();
      assertThat(db.queryLong(ROWS)).isOne();
      history.pruneSome();
      assertThat(db.queryLong(ROWS)).isZero();
      assertThat(history.pruneSome()).isFalse();
    }
  }
}
