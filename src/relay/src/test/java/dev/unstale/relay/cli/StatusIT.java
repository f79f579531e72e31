package dev.unstale.relay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StatusIT {

  @AutoClose private final Operator operator = new Operator();
  private final TestDatabase database = operator.database;

  @Test
  void isUnhealthyUntilSomeRelayLeads() {
    database.execute("SELECT unstale.evict_all('{a,b,c}')");
    assertThat(operator.says(1, "status")).contains("has no leader", "unstale run");
    assertThat(Operator.column(operator.json("status"), "targets", "backlog")).containsExactly("3");
    assertThat(operator.says(0, "targets", "list")).contains("No targets yet");

    operator.addTarget("eu");
    operator.environment.remove("UNSTALE_REDIS_URL");
    assertThat(operator.says(0, "status")).startsWith("Healthy").contains("eu", "relay-1");
    assertThat(operator.says(1, "status", "--target", "ue")).contains("Target ue has no leader");
  }

  @Test
  void namesEachFaultWithItsNextMove() {
    List.of("late", "away", "alarmed", "refusing").forEach(operator::addTarget);
    operator.addDeadLetters("refusing", "'k'", 1, "NOPERM");
    database.execute(
        """
        INSERT INTO unstale.outbox (cache_key, created_at, target) VALUES ('k', now() - interval '5 minutes', 'late');
        UPDATE unstale.target SET lease_until = DEFAULT, outage = 'LOADING', outage_seen_at = now() WHERE name = 'away';
        UPDATE unstale.target SET alarm = 'history is gone' WHERE name = 'alarmed';
        INSERT INTO unstale.sweep (target, fingerprint, op, cache_key) VALUES ('late', '', 'evict_prefix', E'cat\\n');
        CREATE TABLE products (id int);
        SELECT unstale.track('products', 'product:{id}');
        ALTER TABLE products RENAME id TO sku
        """);

    assertThat(operator.says(1, "status"))
        .contains(
            "Target late is 5m",
            "Target away has an outage: LOADING",
            "unstale ack --target alarmed",
            "unstale dead list --target refusing",
            "prefix \"cat\\n\"",
            "Template product:{id} of products");
    assertThat(Operator.column(operator.json("status"), "findings", "check"))
        .contains("lag", "outage", "alarm", "dead_letters", "tracking");
  }

  @Test
  void isUnhealthyWhileRedisRefusesKeyButNotWhileItsSlotMoves() {
    operator.addTarget("default");
    database.execute(
        """
        INSERT INTO unstale.retry (target, op, cache_key, error, attempts, failing_since, due_at, fingerprint)
        VALUES ('default', 'evict', 'k', 'ASK', 0, now(), now(), '')
        """);
    operator.says(0, "status");

    database.execute("UPDATE unstale.retry SET attempts = 1, error = 'NOPERM'");
    assertThat(operator.says(1, "status")).contains("may be stale: NOPERM");
  }

  @Test
  void ackClearsTheAlarmOfOneTarget() {
    List.of("default", "eu").forEach(operator::addTarget);
    database.execute("UPDATE unstale.target SET alarm = 'history is gone'");

    assertThat(operator.says(0, "ack")).contains("Cleared", "history is gone");
    assertThat(operator.says(0, "ack")).contains("no alarm");
    operator.says(1, "status");
    assertThat(operator.says(1, "ack", "--target", "ue")).contains("default, eu");
    operator.says(0, "ack", "--target", "eu");
    operator.says(0, "status");
  }

  @Test
  void forgetsOnlyTargetsThatNoRelayServes() {
    operator.addTarget("eu");
    operator.addDeadLetters("eu", "'k' || i", 2, "NOPERM");
    assertThat(operator.says(1, "targets", "forget", "eu")).contains("Stop its relays");
    database.execute(
        "UPDATE unstale.target SET lease_until = DEFAULT, outage = 'down', outage_seen_at = now()");
    operator.says(1, "targets", "forget", "eu");

    database.execute(
        "UPDATE unstale.target SET (outage_seen_at, applied_at) = (SELECT t, t FROM (SELECT now() - interval '3 hours') s (t))");
    assertThat(operator.says(1, "status"))
        .contains("Target eu has held the outbox's space for 3h", "unstale targets forget eu");
    assertThat(operator.says(0, "targets", "forget", "eu", "--dry-run")).contains("dead letters 2");
    assertThat(operator.says(0, "targets", "list")).contains("eu", "3h ago");
    operator.says(0, "targets", "forget", "eu");
    assertThat(operator.json("targets", "list").getAsJsonArray("targets")).isEmpty();
  }

  /** Its own server, since a slot or an open transaction is seen from every database. */
  @Test
  void namesWhatHoldsSpaceEvenWhereItsStartIsHidden() throws SQLException {
    try (PostgresServer server = PostgresServer.start("max_prepared_transactions=1")) {
      TestDatabase own = server.createDatabase();
      TestDatabase other = own.asSuperuser();
      operator.environment.put("UNSTALE_DATABASE_URL", own.url());
      operator.says(0, "migrate");
      try (Connection report = other.begin();
          Connection writer = other.begin()) {
        TestDatabase.execute(report, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1");
        own.execute("SELECT unstale.evict('moves-xmin')");
        TestDatabase.execute(writer, "SELECT unstale.put('k', 'secret-value', 1)");
        other.execute("BEGIN; SELECT unstale.evict('k'); PREPARE TRANSACTION 'it''s'");
        own.execute("SELECT unstale.evict('moves-xmax')");
        assertThat(operator.json("status").getAsJsonArray("space_holders")).isEmpty();

        own.execute("INSERT INTO unstale.milestone (taken_at) VALUES (now() - interval '2 hours')");
        assertThat(Operator.column(operator.json("status"), "space_holders", "kind"))
            .containsExactlyInAnyOrder("held_snapshot", "open_transaction", "prepared_transaction");
        assertThat(operator.says(1, "status"))
            .contains("space for 2h", "pg_terminate_backend(", "ROLLBACK PREPARED 'it''s'")
            .doesNotContain("secret-value");
      }
    }
  }

  @Test
  void namesTheSlotOfStandbyThatIsGone() {
    try (PostgresServer primary = PostgresServer.start()) {
      TestDatabase own = primary.createDatabase();
      operator.environment.put("UNSTALE_DATABASE_URL", own.url());
      operator.says(0, "migrate");
      own.asSuperuser().execute("SELECT pg_create_physical_replication_slot('old_standby')");
      try (PostgresServer standby = primary.startStandby()) {
        TestDatabase admin = own.asSuperuser().via(standby.port());
        admin.execute("ALTER SYSTEM SET hot_standby_feedback = on");
        admin.execute("ALTER SYSTEM SET primary_slot_name = 'old_standby'");
        admin.execute("SELECT pg_reload_conf()");
        Operator.until(() -> own.queryBoolean("SELECT count(xmin) > 0 FROM pg_replication_slots"));
      }
      own.execute("SELECT unstale.evict('moves-xmin')");
      own.execute("INSERT INTO unstale.milestone (taken_at) VALUES (now() - interval '2 hours')");

      assertThat(operator.says(1, "status")).contains("pg_drop_replication_slot('old_standby')");
    }
  }

  @Test
  void watchOutlivesAnOutageAndEndsWhenNobodyReads() {
    operator.addTarget("default");
    try (FaultProxy proxy = FaultProxy.to(database.port())) {
      operator.environment.put("UNSTALE_DATABASE_URL", database.via(proxy.port()).url());
      StringWriter seen = new StringWriter();
      PrintWriter twoReports =
          new PrintWriter(seen) {
            @Override
            public boolean checkError() {
              proxy.refuse();
              return seen.toString().lines().count() == 2;
            }
          };
      Main.execute(operator.environment, twoReports, twoReports, "status", "--watch", "--json");

      assertThat(seen.toString().lines())
          .satisfiesExactly(
              first -> assertThat(first).contains("\"healthy\":true"),
              second -> assertThat(second).contains("\"healthy\":false", "Cannot reach"));
    }
  }
}
