package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Database;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds, requeues and discards dead letters. */
public final class DeadLetters {

  /** Which of a target's dead letters are meant. A null part matches all. */
  public record Filter(
      String target, @Nullable String key, @Nullable String error, @Nullable Instant since) {}

  /** The dead letters that share an error. */
  public record Cause(String error, long count, boolean estimated, Instant lastFailedAt) {}

  private static final int COUNTED_ROWS = 20_000;
  private static final int SAMPLED_RUNS = 200;

  /** Steps through the index from one cause to the next, so a rare one is as quick as any. */
  private static final String ERRORS =
      """
      WITH RECURSIVE wanted (target, error) AS NOT MATERIALIZED (
        VALUES (?::text, ?::text)
      ), cause (hash, error) AS (
        SELECT -2147483649::bigint, NULL::text
        UNION ALL
        SELECT next.* FROM cause, wanted w, LATERAL (
          SELECT hashtext(error), error FROM unstale.dead_letter
          WHERE target = w.target AND hashtext(error) > cause.hash
          ORDER BY hashtext(error) LIMIT 1) next
      )
      SELECT cause.error FROM cause, wanted w
      WHERE strpos(lower(cause.error), lower(coalesce(w.error, ''))) > 0
      """;

  /** Counts a cause's newest rows exactly, and the rest from evenly spaced runs of 50 ids. */
  private static final String CAUSE =
      """
      WITH wanted (target, key, since, error, counted, runs) AS NOT MATERIALIZED (
        VALUES (?::text, ?::text, ?::timestamptz, ?::text, ?::int, ?::numeric)
      ), matching AS NOT MATERIALIZED (
        SELECT id, last_failed_at FROM unstale.dead_letter d JOIN wanted w USING (target, error)
        WHERE (w.since IS NULL OR last_failed_at >= w.since) AND (
          w.key IS NULL AND hashtext(d.error) = hashtext(w.error)
          OR left(cache_key, 128) = left(w.key, 128) AND cache_key = w.key)
      ), newest AS (
        SELECT count(*) AS size, min(id) AS high, max(last_failed_at) AS last_failed_at
        FROM (SELECT * FROM matching ORDER BY id DESC LIMIT (SELECT counted FROM wanted)) m
      ), rest AS (
        SELECT low, high, ceil((high - low) / runs)::bigint AS stride
        FROM newest, wanted, (SELECT id FROM matching ORDER BY id LIMIT 1) l (low)
        WHERE size = counted AND low < high
      )
      SELECT last_failed_at, EXISTS (SELECT FROM rest WHERE stride > 50) AS estimated,
        size + (
          SELECT coalesce(sum(found * stride) / min(least(stride, 50)), 0)::bigint
          FROM rest, generate_series(low, high - 1, stride) AS start, LATERAL (
            SELECT count(*) FROM matching
            WHERE id >= start AND id < least(start + least(stride, 50), high)) run (found)
        ) AS count
      FROM newest WHERE size > 0
      """;

  private static final String IDS =
      """
      WITH wanted (target, key, since, errors, before_id, size) AS NOT MATERIALIZED (
        VALUES (?::text, ?::text, ?::timestamptz, ?::text[], ?::bigint, ?::int)
      )
      SELECT id FROM wanted w, unnest(errors) AS cause, LATERAL (
        SELECT id FROM unstale.dead_letter
        WHERE target = w.target AND error = cause AND id < before_id
          AND (w.since IS NULL OR last_failed_at >= w.since) AND (
            w.key IS NULL AND hashtext(error) = hashtext(cause)
            OR left(cache_key, 128) = left(w.key, 128) AND cache_key = w.key)
        ORDER BY id DESC LIMIT w.size) d
      ORDER BY id DESC LIMIT (SELECT size FROM wanted)
      """;

  private static final String BY_ID =
      "SELECT * FROM unstale.dead_letter WHERE id = ANY (?::bigint[]) ORDER BY id DESC";

  private static final String EXISTING =
      "SELECT id FROM unstale.dead_letter WHERE id = ANY (?::bigint[]) ORDER BY id DESC";

  private static final String REQUEUE =
      """
      WITH taken AS (DELETE FROM unstale.dead_letter WHERE id = ANY (?::bigint[]) RETURNING *)
      INSERT INTO unstale.outbox (op, cache_key, version, target, again)
      SELECT op, cache_key, version, target, false FROM taken
      """;

  private static final String DISCARD =
      "DELETE FROM unstale.dead_letter WHERE id = ANY (?::bigint[])";

  private final Database database;

  public DeadLetters(Database database) {
    this.database = database;
  }

  /** The commonest cause comes first. The causes share one budget of rows to read. */
  public List<Cause> causes(Filter filter) {
    List<String> errors = errors(filter);
    List<Cause> causes = new ArrayList<>();
    for (String error : errors) {
      causes.addAll(
          LongTransaction.search(
              database,
              CAUSE,
              row ->
                  new Cause(
                      error,
                      row.getLong("count"),
                      row.getBoolean("estimated"),
                      row.getTimestamp("last_failed_at").toInstant()),
              filter.target(),
              filter.key(),
              filter.since(),
              error,
              COUNTED_ROWS / errors.size() + 1,
              SAMPLED_RUNS / errors.size() + 1));
    }
    causes.sort(Comparator.comparingLong(Cause::count).reversed());
    return causes;
  }

  /** The ids of one page, newest first. */
  public List<Long> ids(Filter filter, long beforeId, int limit) {
    return LongTransaction.search(
        database,
        IDS,
        row -> row.getLong("id"),
        filter.target(),
        filter.key(),
        filter.since(),
        errors(filter).toArray(String[]::new),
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

  private List<String> errors(Filter filter) {
    return LongTransaction.search(
        database, ERRORS, row -> row.getString("error"), filter.target(), filter.error());
  }
}
