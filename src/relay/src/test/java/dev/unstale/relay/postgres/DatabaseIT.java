package dev.unstale.relay.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.unstale.relay.config.DatabaseUrl;
import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.Ports;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class DatabaseIT {
  static final String LOCK_WAITERS =
      "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND usename = current_user";

  private final TestDatabase db = PostgresServer.shared().createDatabase();

  @Test
  void isAlwaysReadCommittedAndLeavesTheDefaultAlone() {
    db.execute("ALTER DATABASE " + db.name() + " SET default_transaction_isolation = serializable");
    try (Database database = open(db.url())) {
      assertThat(text(database, "SHOW transaction_isolation")).isEqualTo("read committed");
      String inside = database.transaction(session -> text(session, "SHOW transaction_isolation"));
      assertThat(inside).isEqualTo("read committed");
      assertThat(text(database, "SHOW default_transaction_isolation")).isEqualTo("serializable");
    }
  }

  @Test
  void commitsOrRollsBackAsAWholeAndStaysUsable() {
    db.execute("CREATE TABLE t (n int PRIMARY KEY)");
    try (Database database = new Database(DatabaseUrl.parse(db.url()), 1, Duration.ofSeconds(30))) {
      assertThat(database.update("INSERT INTO t SELECT unnest(?) -- comment", new int[] {1, 2}))
          .isEqualTo(2);
      assertThatThrownBy(() -> database.update("INSERT INTO t VALUES (1)"))
          .isInstanceOf(DatabaseFailure.class);
      assertThatThrownBy(
              () ->
                  database.transaction(
                      session -> {
                        session.update("DELETE FROM t");
                        throw new IllegalStateException("changed my mind");
                      }))
          .hasMessage("changed my mind");
      database.transaction(session -> session.update("INSERT INTO t VALUES (?)", 3));
      assertThat(db.queryStrings("SELECT n FROM t ORDER BY n")).containsExactly("1", "2", "3");
      assertThat(
              database.query(
                  "SELECT extract(epoch FROM ? + ?::interval)",
                  row -> row.getDouble(1),
                  Instant.ofEpochSecond(10),
                  Duration.ofMillis(1500)))
          .containsExactly(11.5);
    }
  }

  /** A backend that waits for a lock does not notice that its client has gone. */
  @Test
  void aLockThatIsHeldForLongUsesUpNoneOfTheApplicationsConnections() throws SQLException {
    try (Database database = open(db.url())) {
      new Migrations(database).migrateIfNeeded();
    }
    String page = "('{1}', '{0}', '{9}', 1, false";
    try (Database database = new Database(DatabaseUrl.parse(db.url()), 1, Duration.ofSeconds(1));
        Connection holder = db.begin();
        Connection reader = db.connect()) {
      TestDatabase.execute(holder, "LOCK unstale.outbox");

      assertThatThrownBy(() -> database.update("TABLE unstale.outbox"));
      assertThatThrownBy(() -> database.transaction(sql -> sql.update("TABLE unstale.outbox")));
      await().atMost(Duration.ofSeconds(20)).until(() -> db.queryStrings(LOCK_WAITERS).isEmpty());

      TestDatabase.execute(reader, "SET statement_timeout = '20s'");
      for (String read : List.of("read_keys" + page + ")", "read_rows" + page + ", 1, '')")) {
        assertThatThrownBy(() -> TestDatabase.execute(reader, "SELECT unstale." + read))
            .hasStackTraceContaining("lock timeout");
      }
    }
  }

  @Test
  void aFailingRowStaysOutOfTheError() {
    db.execute("CREATE TABLE t (v text CHECK (false))");
    try (Database database = open(db.url() + "?logServerErrorDetail=true")) {
      assertThatThrownBy(() -> database.update("INSERT INTO t VALUES (?)", "secret"))
          .hasMessageContaining("check constraint")
          .cause()
          .hasMessageNotContaining("secret");
    }
  }

  @Test
  void namesTheCauseAndTheNextMove() {
    assertFails(db.via(Ports.free()).url(), "SELECT 1", true, "Check that it is up");
    assertFails(db.url() + "?password=wrong", "SELECT 1", false, "Check the user and password");
    assertFails(db.url() + "x", "SELECT 1", false, "Create it");
    assertFails(db.url(), "TABLE unstale.outbox", false, "Run: unstale migrate");
    db.execute("CREATE SCHEMA unstale");
    assertFails(db.createRole().url(), "TABLE unstale.outbox", false, "grant_relay");
  }

  @Test
  void theFirstCallAfterAnOutageSucceeds() {
    try (FaultProxy proxy = FaultProxy.to(db.port());
        Database database = open(db.via(proxy.port()).url())) {
      proxy.refuse();
      for (int i = 0; i < 6; i++) {
        assertThatThrownBy(database::connection).isInstanceOf(DatabaseFailure.class);
      }
      proxy.heal();
      assertThat(text(database, "SELECT 1")).isEqualTo("1");
    }
  }

  @Test
  void aSilentConnectionTimesOutAndIsReplaced() {
    try (FaultProxy proxy = FaultProxy.to(db.port());
        Database database =
            new Database(DatabaseUrl.parse(db.via(proxy.port()).url()), 1, Duration.ofSeconds(2))) {
      assertThatThrownBy(
              () ->
                  database.transaction(
                      session -> {
                        proxy.blackHole();
                        return text(session, "SELECT 1");
                      }))
          .isInstanceOfSatisfying(DatabaseFailure.class, e -> assertThat(e.isOutage()).isTrue());
      assertThatThrownBy(database::connection).hasMessageContaining("timed out");
      proxy.heal();
      assertThat(text(database, "SELECT 1")).isEqualTo("1");
    }
  }

  @Test
  void aStandbyIsAnOutageUntilTheNameLeadsToThePrimary() {
    try (PostgresServer primary = PostgresServer.start()) {
      TestDatabase own = primary.createDatabase();
      try (PostgresServer standby = primary.startStandby();
          FaultProxy name = FaultProxy.to(standby.port());
          Database single = open(own.via(name.port()).url());
          Database both = open(own.url().replace("@", "@127.0.0.1:" + standby.port() + ","))) {
        assertFails(own.via(standby.port()).url(), "CREATE TABLE t ()", true, "read-only");
        assertThatThrownBy(() -> single.update("CREATE TABLE t ()"))
            .hasMessageContaining("read-only");
        name.retarget(primary.port());
        single.update("CREATE TABLE t ()");
        assertThat(text(both, "SELECT pg_is_in_recovery()")).isEqualTo("f");
      }
    }
  }

  static Database open(String url) {
    return new Database(DatabaseUrl.parse(url));
  }

  private static String text(Sql sql, String query) {
    return sql.query(query, row -> row.getString(1)).get(0);
  }

  private static void assertFails(String url, String sql, boolean outage, String nextMove) {
    try (Database database = open(url)) {
      assertThatThrownBy(() -> database.update(sql))
          .hasMessageContaining(nextMove)
          .isInstanceOfSatisfying(
              DatabaseFailure.class, e -> assertThat(e.isOutage()).isEqualTo(outage));
    }
  }
}
