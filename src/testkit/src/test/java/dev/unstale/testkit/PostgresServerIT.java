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
}
