package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Database;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds, requeues and discards dead letters. */
public final class DeadLetters {

  /** Which of a target's dead letters are meant. A null part matches all. */
  public record Filter(
      String target, @Nullable String key, @Nullable String error, @Nullable Instant since) {}

  /** The dead letters that share an error. */
  public record Cause(String error, long count, boolean estimated, Instant lastFailedAt) {}

  /** Counts the newest 20,000 exactly, and the rest from 200 evenly spaced runs of 50 ids. */
  private static final String CAUSES =
      """
      WITH wanted (target, key, error, since) AS NOT MATERIALIZED (
        VALUES (?::text, ?::text, ?::text, ?::timestamptz)
      ), matching AS NOT MATERIALIZED (
        SELECT d.id, d.error, d.last_failed_at
        FROM unstale.dead_letter d JOIN wanted w USING (target)
        WHERE (w.key IS NULL OR left(d.cache_key, 128) = left(w.key, 128) AND d.cache_key = w.key)
          AND (w.error IS NULL OR strpos(lower(d.error), lower(w.error)) > 0)
          AND (w.since IS NULL OR d.last_failed_at >= w.since)
      ), newest AS (
        SELECT * FROM matching ORDER BY id DESC LIMIT 20000
      ), rest AS MATERIALIZED (
        SELECT low, high, ceil((high - low) / 200.0)::bigint AS stride
        FROM (SELECT min(id) FROM newest HAVING count(*) = 20000) h (high),
          (SELECT id FROM matching ORDER BY id LIMIT 1) l (low)
        WHERE low < high
      ), weighted AS (
        SELECT error, last_failed_at, 1.0::float8 AS weight FROM newest
        UNION ALL
        SELECT m.error, m.last_failed_at, stride::float8 / least(stride, 50)
        FROM rest, generate_series(low, high - 1, stride) AS start,
          LATERAL (
            SELECT * FROM matching
            WHERE id >= start AND id < least(start + least(stride, 50), high) OFFSET 0) m
      )
      SELECT error, round(sum(weight))::bigint AS count, max(last_failed_at) AS last_failed_at,
        EXISTS (SELECT FROM rest WHERE stride > 50) AS estimated
      FROM weighted GROUP BY error ORDER BY 2 DESC, 1
      """;

  private static final String IDS =
      """
      WITH wanted (target, key, error, since) AS (
        VALUES (?::text, ?::text, ?::text, ?::timestamptz)
      )
      SELECT d.id
      FROM unstale.dead_letter d JOIN wanted w USING (target)
      WHERE (w.key IS NULL OR left(d.cache_key, 128) = left(w.key, 128) AND d.cache_key = w.key)
        AND (w.error IS NULL OR strpos(lower(d.error), lower(w.error)) > 0)
        AND (w.since IS NULL OR d.last_failed_at >= w.since)
        AND d.id < ?
      ORDER BY d.id DESC LIMIT ?
      """;

  private static final String BY_ID =
      "SELECT * FROM unstale.dead_letter WHERE id = ANY (?::bigint[]) ORDER BY id DESC";

  private static final String EXISTING =
      "SELECT id FROM unstale.dead_letter WHERE id = ANY (?::bigint[]) ORDER BY id DESC";

  private static final String REQUEUE =
      """
      WITH taken AS (DELETE FROM unstale.dead_letter WHERE id = ANY (?::bigint[]) RETURNING *)
      INSERT INTO unstale.outbox (op, cache_key, version, value, target, again)
      SELECT op, cache_key, version, item, target, false FROM taken
      """;

  private static final String DISCARD =
      "DELETE FROM unstale.dead_letter WHERE id = ANY (?::bigint[])";

  private final Database database;

  public DeadLetters(Database database) {
    this.database = database;
  }

  /** The commonest cause comes first. */
  public List<Cause> causes(Filter filter) {
    return LongTransaction.search(
        database,
        CAUSES,
        row ->
            new Cause(
                row.getString("error"),
                row.getLong("count"),
                row.getBoolean("estimated"),
                row.getTimestamp("last_failed_at").toInstant()),
        filter.target(),
        filter.key(),
        filter.error(),
        filter.since());
  }

  /** The ids of one page, newest first. */
  public List<Long> ids(Filter filter, long beforeId, int limit) {
    return LongTransaction.search(
        database,
        IDS,
        row -> row.getLong("id"),
        filter.target(),
        filter.key(),
        filter.error(),
        filter.since(),
        beforeId,
        limit);
  }

  /** Those of these ids that exist, newest first. */
  public List<Long> existing(List<Long> ids) {
    return database.query(EXISTING, row -> row.getLong("id"), (Object) ids.toArray(Long[]::new));
  }

  /** The dead letters with these ids, newest first. */
  public List<Failure> find(List<Long> ids) {
    return database.query(BY_ID, Failure::read, (Object) ids.toArray(Long[]::new));
  }

  /** Moves dead letters back to the outbox with no attempts used, and returns how many. */
  public long requeue(List<Long> ids) {
    return database.update(REQUEUE, (Object) ids.toArray(Long[]::new));
  }

  /** Deletes dead letters, and returns how many. */
  public long discard(List<Long> ids) {
    return database.update(DISCARD, (Object) ids.toArray(Long[]::new));
  }
}
