package dev.unstale.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class PostgresServerIT {
  @Test
  void aDatabaseBelongsToAnOrdinaryRole() {
    TestDatabase db = PostgresServer.shared().createDatabase();
    db.execute("CREATE TABLE t (name text); INSERT INTO t VALUES ('é')");

    assertThat(db.queryLong("SELECT length(name) FROM t WHERE name = ?", "é")).isEqualTo(1);
    assertThat(db.queryString("SHOW is_superuser")).isEqualTo("off");
    assertThat(db.asSuperuser().queryString("SHOW is_superuser")).isEqualTo("on");
    assertThatThrownBy(() -> db.createRole().execute("TABLE t"))
        .hasMessageContaining("permission denied");
  }

  @Test
  void aStandbyTakesOverFromACrashedPrimary() {
    try (var primary = PostgresServer.start();
        var standby = primary.startStandby()) {
      TestDatabase db = primary.createDatabase();
      db.execute("CREATE TABLE t AS SELECT 1 AS n");
      standby.awaitCaughtUp(primary);

      primary.crash();
      standby.promote();
      primary.restart();

      assertThat(db.via(standby.port()).queryLong("UPDATE t SET n = 2 RETURNING n")).isEqualTo(2);
      assertThat(primary.log()).contains("automatic recovery in progress");
    }
  }

  @Test
  void aDumpIsRestoredAndReadThroughPgBouncer() {
    TestDatabase original = PostgresServer.shared().createDatabase();
    TestDatabase copy = PostgresServer.shared().createDatabase();
    original.execute("CREATE TABLE t AS SELECT 7 AS n");

    copy.restore(original.dump());

    try (var pooler = PgBouncer.start(copy)) {
      assertThat(pooler.database().queryLong("TABLE t")).isEqualTo(7);
    }
  }
}
