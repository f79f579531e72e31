package dev.unstale.relay.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A page costs the same however large the outbox is, and whatever the planner believes. */
class ReaderPlanIT extends SchemaFixture {
  private static final String PAGE = "('{%s}', '{100000}', '{999999999999}', 100, false";
  private static final String BLOCKS_TOUCHED =
      """
      SELECT pg_stat_get_xact_blocks_fetched('unstale.outbox'::regclass)
        + pg_stat_get_xact_blocks_fetched('unstale.outbox_pkey'::regclass)""";

  @Test
  void readingAndPruningStayOnTheIndex() throws SQLException {
    db.execute(
        """
        ALTER TABLE unstale.outbox SET (autovacuum_enabled = off);
        SELECT unstale.evict('first');
        INSERT INTO unstale.target (name, retention, key_prefix, applied, repeated)
        VALUES ('t', '0', '', '999999999999:999999999999:', '999999999999:999999999999:');
        INSERT INTO unstale.milestone VALUES ('2000-01-01', '999999999999:999999999999:');
        ANALYZE unstale.outbox""");
    try (Connection relay = db.begin()) {
      // The plans are made while the table has one row, and are kept.
      assertCheap(relay, "3");
      db.execute("SELECT unstale.evict_all(array_agg('k' || n)) FROM generate_series(1, 200000) n");
      String txid = db.queryString("SELECT txid FROM unstale.outbox ORDER BY id DESC LIMIT 1");
      assertCheap(relay, txid);

      db.execute("ANALYZE unstale.outbox");
      assertCheap(relay, txid);

      // The relay's own transaction has a snapshot that keeps these dead rows.
      TestDatabase.execute(relay, "SELECT pg_current_xact_id()");
      assertThat(db.queryLong("SELECT unstale.prune(100000)")).isEqualTo(100_000);
      assertCheap(relay, txid);
    }
  }

  /** The table has about 2,000 blocks; a page of 100 rows may touch a few for each row. */
  private static void assertCheap(Connection relay, String txid) throws SQLException {
    String page = PAGE.formatted(txid);
    for (String call :
        List.of("read_keys" + page + ")", "read_rows" + page + ", 1000000, 't')", "prune(100)")) {
      long before = blocksTouched(relay);
      TestDatabase.execute(relay, "SELECT * FROM unstale." + call);
      assertThat(blocksTouched(relay) - before).as(call).isBetween(1L, 400L);
    }
    relay.rollback();
  }

  private static long blocksTouched(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(BLOCKS_TOUCHED)) {
      row.next();
      return row.getLong(1);
    }
  }
}
