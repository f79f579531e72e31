package dev.unstale.relay.daemon;

import static dev.unstale.relay.daemon.Stack.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.PgBouncer;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import org.junit.jupiter.api.Test;

/** PostgreSQL crashes, goes silent, fails over and is restored, and no committed row is skipped. */
class PostgresFaultsIT {
  private static final String NEXT_TXID = "SELECT pg_current_xact_id()";

  @Test
  void aSilentConnectionEndsTheTerm() {
    try (Stack stack = new Stack();
        FaultProxy proxy = FaultProxy.to(stack.database.port())) {
      RelayProcess relay =
          stack.launchThrough(stack.database.via(proxy.port())).awaitLog("Leading");

      proxy.blackHole();
      stack.cacheAndEvict(stack.database, "k");
      relay.awaitLog("WARN");
      proxy.heal();

      stack.awaitGone("k");
      assertNoAttemptUsed(stack.database);
    }
  }

  @Test
  void aTermThatBeginsButCannotReadIsOneOutage() {
    try (Stack stack = new Stack()) {
      RelayProcess relay = stack.launchThrough(stack.database).awaitLog("Leading");
      String reader = " EXECUTE ON FUNCTION unstale.read_keys ";

      stack.sql("REVOKE" + reader + "FROM CURRENT_USER");
      stack.cacheAndEvict(stack.database, "k");
      until(() -> stack.database.queryLong("SELECT term FROM unstale.target") > 5);

      assertThat(relay.log()).containsOnlyOnce("Waiting for").doesNotContain("is back");
      assertThat(relay.get("/readyz").status()).isEqualTo(503);
      stack.sql("GRANT" + reader + "TO CURRENT_USER");
      stack.awaitGone("k");
    }
  }

  @Test
  void terminatedBackendsAKilledBackendAndACrashLoseNothing() {
    try (PostgresServer postgres = PostgresServer.start();
        Stack stack = new Stack(postgres.createDatabase())) {
      RelayProcess relay = stack.startRelay();
      String relayBackends =
          " FROM pg_stat_activity WHERE usename = '" + stack.database.user() + "'";

      survive(
          stack,
          relay,
          () -> postgres.superuser().execute("SELECT pg_terminate_backend(pid)" + relayBackends));
      survive(
          stack,
          relay,
          () -> {
            long pid =
                postgres
                    .superuser()
                    .queryLong("SELECT pid" + relayBackends + " ORDER BY backend_start LIMIT 1");
            ProcessHandle.of(pid).orElseThrow().destroyForcibly();
            until(() -> postgres.log().split("ready to accept connections", -1).length == 3);
          });
      survive(
          stack,
          relay,
          () -> {
            postgres.crash();
            postgres.restart();
          });
    }
  }

  /** The pooler hides the failover from the relay, whose position in memory is then too high. */
  @Test
  void behindPgBouncerEverythingWorksAndIdsThatAPromotionReusesAreRead() {
    try (PostgresServer primary = PostgresServer.start();
        Stack stack = new Stack(primary.createDatabase());
        FaultProxy address = FaultProxy.to(primary.port());
        PgBouncer pooler =
            PgBouncer.start(
                stack.database.via(address.port()),
                "default_pool_size = 3",
                "server_login_retry = 1")) {
      TestDatabase pooled = pooler.database();
      RelayProcess relay =
          stack.launchThrough(pooled, "--retention=1s", "--again-delay=0").awaitReady();
      pooled.execute("CREATE TABLE t (id int); SELECT unstale.track('t', 't:{id}')");
      for (int i = 0; i < 20; i++) {
        stack.redis().set("t:" + i, "v");
        pooled.execute("INSERT INTO t VALUES (" + i + ")");
        stack.awaitGone("t:" + i);
      }
      until(() -> stack.outboxRows() == 0);
      assertThat(relay.log()).doesNotContain("WARN", "ERROR");

      try (PostgresServer standby = primary.startStandby()) {
        standby.stop();
        long lostTxid = useUpTxids(stack.database);
        stack.awaitCaughtUp();
        relay.pause();
        address.retarget(standby.port());
        primary.crash();
        standby.restart();
        standby.promote();
        TestDatabase promoted = stack.database.via(standby.port());
        stack.cacheAndEvict(promoted, "reused");
        assertThat(promoted.queryLong(NEXT_TXID)).isLessThan(lostTxid);
        relay.resume();

        stack.awaitGone("reused");
      }
    }
  }

  @Test
  void aStandbyIsAnOutageUntilItIsPromoted() {
    try (PostgresServer primary = PostgresServer.start();
        Stack stack = new Stack(primary.createDatabase());
        FaultProxy address = FaultProxy.to(primary.port())) {
      RelayProcess relay =
          stack.launchThrough(stack.database.via(address.port())).awaitLog("Leading");
      try (PostgresServer standby = primary.startStandby()) {
        address.retarget(standby.port());
        primary.crash();
        TestDatabase moved = stack.database.via(standby.port());
        RelayProcess latecomer = stack.launchThrough(moved).awaitLog("is read-only");
        assertThat(latecomer.get("/readyz").status()).isEqualTo(503);
        assertThat(relay.get("/readyz").status()).isEqualTo(503);
        assertThat(latecomer.terminate()).isZero();

        standby.promote();
        stack.cacheAndEvict(moved, "k");

        stack.awaitGone("k");
        assertNoAttemptUsed(moved);
      }
    }
  }

  @Test
  void afterARestoreToAYoungerServerOldAndNewRowsAreApplied() {
    try (PostgresServer younger = PostgresServer.start();
        Stack stack = new Stack()) {
      RelayProcess before = stack.startRelay();
      stack.sql("CREATE TABLE t (id int); SELECT unstale.track('t', 't:{id}')");
      long oldTxid = useUpTxids(stack.database);
      stack.awaitCaughtUp();
      before.terminate();
      stack.cacheAndEvict(stack.database, "pending");
      stack.redis().mset("t:1", "v", "t:2", "v");

      TestDatabase restored = younger.createDatabase();
      restored.restore(stack.database.dump());
      restored.execute("INSERT INTO t VALUES (1)");
      assertThat(restored.queryLong(NEXT_TXID)).isLessThan(oldTxid);
      stack.launchThrough(restored, "--retention=1s").awaitReady();
      stack.awaitGone("pending", "t:1");
      restored.execute("INSERT INTO t VALUES (2)");

      stack.awaitGone("t:2");
      until(() -> restored.queryLong("SELECT count(*) FROM unstale.outbox") == 0);
      assertThat(restored.queryString("SELECT alarm FROM unstale.target")).isEqualTo("null");
    }
  }

  /** Rows commit on both sides of a fault while the relay is frozen with its position in memory. */
  private static void survive(Stack stack, RelayProcess relay, Runnable fault) {
    stack.awaitCaughtUp();
    relay.pause();
    stack.cacheAndEvict(stack.database, "before");
    fault.run();
    stack.cacheAndEvict(stack.database, "after");
    relay.resume();

    stack.awaitGone("before", "after");
    assertNoAttemptUsed(stack.database);
  }

  private static long useUpTxids(TestDatabase database) {
    database.execute(
        "DO $$ BEGIN FOR i IN 1..3000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$");
    return database.queryLong(NEXT_TXID);
  }

  private static void assertNoAttemptUsed(TestDatabase database) {
    assertThat(
            database.queryStrings(
                "SELECT error FROM unstale.retry UNION ALL SELECT error FROM unstale.dead_letter"))
        .isEmpty();
  }
}
