package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.model.Op;
import dev.unstale.relay.postgres.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Appends an operator's evictions to the outbox. */
public final class Evictions {

  /**
   * The outcome of a replay.
   *
   * @param retainedSince null if the history is whole, and otherwise where it starts
   */
  public record Replay(long rows, @Nullable Instant retainedSince) {}

  private static final String APPEND =
      "INSERT INTO unstale.outbox (op, cache_key) SELECT ?, unnest(?::text[])";

  /** One statement, so that the pruner cannot take rows between the check and the copy. */
  private static final String REPLAY =
      """
      WITH wanted (since, target, dry_run) AS NOT MATERIALIZED (
        VALUES (?::timestamptz, ?::text, ?::boolean)
      ), start (snapshot) AS MATERIALIZED (
        SELECT coalesce((
          SELECT snapshot FROM unstale.milestone, wanted
          WHERE taken_at <= since ORDER BY taken_at DESC LIMIT 1), '1:1:')
      ), changed AS (
        SELECT DISTINCT CASE op WHEN 'put' THEN 'evict' ELSE op END AS op, cache_key, version,
          CASE op WHEN 'bloom_add' THEN value END AS item
        FROM unstale.outbox o, wanted w
        WHERE txid >= (SELECT pg_snapshot_xmin(snapshot) FROM start)
          AND NOT pg_visible_in_snapshot(txid, (SELECT snapshot FROM start))
          AND coalesce(o.target, w.target) = w.target
      ), appended AS (
        INSERT INTO unstale.outbox (op, cache_key, version, value, target, again)
        SELECT op, cache_key, version, item, target, false FROM changed, wanted WHERE NOT dry_run
      )
      SELECT (SELECT count(*) FROM changed) AS rows,
        (SELECT until FROM unstale.pruned, wanted WHERE since < until) AS retained_since
      """;

  private final Database database;

  public Evictions(Database database) {
    this.database = database;
  }

  /** Commits a row for each key, as an application would. */
  public void append(Op op, List<String> cacheKeys) {
    database.update(APPEND, op.sqlName(), cacheKeys.toArray(String[]::new));
  }

  /** Appends each change that committed since then once more, a put as an eviction. */
  public Replay replay(String target, Instant since, boolean dryRun) {
    return LongTransaction.run(
        database, session -> session.query(REPLAY, Evictions::read, since, target, dryRun).get(0));
  }

  private static Replay read(ResultSet row) throws SQLException {
    Timestamp retainedSince = row.getTimestamp("retained_since");
    return new Replay(
        row.getLong("rows"), retainedSince == null ? null : retainedSince.toInstant());
  }
}
