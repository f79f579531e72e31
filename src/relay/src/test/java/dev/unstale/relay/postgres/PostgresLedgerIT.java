package dev.unstale.relay.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.relay.config.DatabaseUrl;
import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class PostgresLedgerIT {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final TestDatabase db = PostgresServer.shared().createDatabase();

  @Test
  void aRelayThatIsCutOffWhileItOpensTheLogLeavesNoLockForTheOthers() throws SQLException {
    try (FaultProxy proxy = FaultProxy.to(db.port());
        Database database = new Database(DatabaseUrl.parse(db.via(proxy.port()).url()));
        Connection holder = db.begin()) {
      new Migrations(database).migrateIfNeeded();
      PostgresLedger ledger = new PostgresLedger(database, new RedisKeys("t", ""), PATIENCE, "r");
      db.execute("DELETE FROM unstale.live_log");
      TestDatabase.execute(holder, "SELECT FROM unstale.log FOR UPDATE");
      CompletableFuture<Void> registering = CompletableFuture.runAsync(ledger::register);
      await().atMost(PATIENCE).until(() -> !db.queryStrings(DatabaseIT.LOCK_WAITERS).isEmpty());

      proxy.blackHole();
      holder.rollback();

      await()
          .atMost(PATIENCE)
          .until(() -> db.queryLong("SELECT count(*) FROM unstale.live_log") == 1);
      assertThat(db.queryStrings("SELECT id FROM unstale.log FOR UPDATE NOWAIT")).hasSize(1);
      proxy.reset();
      assertThat(registering).failsWithin(PATIENCE);
    }
  }
}
