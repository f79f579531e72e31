package dev.unstale.relay.daemon;

import static dev.unstale.relay.daemon.Stack.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.PgBouncer;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.Programs;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that the relay does, or fails to do, gets in the way of the application. */
class HarmlessIT {
  private static final String FILL =
      "SELECT unstale.evict_all(array_agg('k' || n)) FROM generate_series(1, 12000) n";

  /** A serializable reader between these two transactions would make the first one fail. */
  @ParameterizedTest(name = "pooled: {0}")
  @ValueSource(booleans = {false, true})
  void underASerializableDefaultTheRelayIsNoPartOfAnyConflict(boolean pooled) throws SQLException {
    try (Stack stack = new Stack(serializableDatabase());
        PgBouncer pooler = PgBouncer.start(stack.database)) {
      stack.sql("CREATE TABLE stock AS SELECT 1 AS units");
      TestDatabase route = pooled ? pooler.database() : stack.database;
      RelayProcess relay =
          stack.launchThrough(route, "--retention=1s", "--again-delay=0").awaitReady();
      stack.apply(FILL);

      try (Connection first = stack.database.begin()) {
        TestDatabase.execute(first, "TABLE stock");
        stack.apply("UPDATE stock SET units = 2; SELECT unstale.evict('stock')");
        stack.apply("SELECT unstale.put('p', 'v', 1), unstale.evict_prefix('x')");
        assertThat(relay.get("/metrics").body()).contains("unstale_backlog_rows");
        until(() -> stack.database.queryBoolean("SELECT id > 12000 FROM unstale.pruned"));

        assertThat(
                stack.database.queryStrings(
                    """
                    SELECT relation::regclass FROM pg_locks JOIN pg_database d ON d.oid = database
                    WHERE mode = 'SIReadLock' AND datname = current_database()"""))
            .doesNotContain("unstale.outbox", "unstale.outbox_pkey");
        stack.redis().set("first", "v");
        TestDatabase.execute(first, "SELECT unstale.evict('first')");
        first.commit();
      }

      stack.awaitGone("first");
    }
  }

  @Test
  void aRelayThatFreezesAtAnyMomentBlocksNoWriter() {
    try (Stack stack = new Stack()) {
      RelayProcess relay = stack.startRelay("--retention=1s", "--again-delay=0");
      stack.sql("CREATE TABLE t (id int); SELECT unstale.track('t', 't:{id}')");

      for (int round = 0; round < 15; round++) {
        stack.sql(FILL);
        relay.pause();
        stack.redis().set("t:" + round, "v");
        stack.sql("SET lock_timeout = '10s'; INSERT INTO t VALUES (" + round + ")");
        relay.resume();
        stack.awaitGone("t:" + round);
      }
    }
  }

  @Test
  void aDumpOfThePrimaryOrOfAStandbySurvivesPruningAndVacuum() throws Exception {
    try (PostgresServer primary = PostgresServer.start("autovacuum=off");
        Stack stack = new Stack(primary.createDatabase());
        PostgresServer standby =
            primary.startStandby("hot_standby_feedback=on", "wal_receiver_status_interval=1")) {
      stack.sql("CREATE TABLE large AS SELECT md5(n::text) FROM generate_series(1, 300000) n");
      stack.startRelay("--retention=1s", "--again-delay=0");
      fillAndAwaitPruning(stack);
      String now = stack.database.queryString("SELECT pg_current_xact_id()");
      // From here on, a vacuum may remove every row, and would then truncate the table.
      until(
          () ->
              primary
                  .superuser()
                  .queryBoolean(
                      "SELECT bool_and(age(backend_xmin) < age(?::xid)) FROM pg_stat_replication",
                      now));
      standby.awaitCaughtUp(primary);

      Process ofStandby = startStalledDump(stack.database.via(standby.port()));
      stack.sql("VACUUM unstale.outbox");
      Process ofPrimary = startStalledDump(stack.database);
      fillAndAwaitPruning(stack);
      stack.cacheAndEvict(stack.database, "during");
      stack.awaitGone("during");
      standby.awaitCaughtUp(primary);

      for (Process dump : List.of(ofStandby, ofPrimary)) {
        dump.getInputStream().transferTo(OutputStream.nullOutputStream());
        assertThat(dump.waitFor()).isZero();
      }
    }
  }

  private static TestDatabase serializableDatabase() {
    TestDatabase database = PostgresServer.shared().createDatabase();
    database.execute(
        "ALTER DATABASE " + database.name() + " SET default_transaction_isolation = serializable");
    return database;
  }

  private static void fillAndAwaitPruning(Stack stack) {
    stack.sql(FILL);
    until(() -> stack.outboxRows() == 0);
  }

  /**
   * Nobody reads its output yet, so it stays in the large table with its snapshot and its locks.
   */
  private static Process startStalledDump(TestDatabase database) throws IOException {
    Process dump =
        new ProcessBuilder(Programs.postgres("pg_dump"), database.url())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    until(
        () ->
            database.queryBoolean(
                "SELECT count(*) = 1 FROM pg_stat_activity WHERE query LIKE 'COPY public.large%'"));
    return dump;
  }
}
