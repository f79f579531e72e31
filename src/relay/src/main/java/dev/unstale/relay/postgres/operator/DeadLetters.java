package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds, requeues and discards dead letters. */
public final class DeadLetters {

  /** Which of a target's dead letters are meant. A null part matches all. */
  public record Filter(
      String target, @Nullable String key, @Nullable String error, @Nullable Instant since) {}

  /** The dead letters that share an error. */
  public record Cause(String error, long count, boolean estimated, Instant lastFailedAt) {}

  /** A place in the order of pages, which is the latest failure first. */
  public record Place(Instant lastFailedAt, long id) {}

  private static final int COUNTED_ROWS = 10_000;

  /** Steps through the index from one cause to the next, so a rare one is as quick as any. */
  private static final String ERRORS =
      """
      WITH RECURSIVE wanted (target, error) AS NOT MATERIALIZED (
        VALUES (?::text, ?::text)
      ), cause (hash, error) AS (
        SELECT '-9223372036854775808'::bigint, NULL::text
        UNION ALL
        SELECT next.* FROM cause, wanted w, LATERAL (
          SELECT hashtextextended(error, 0), error FROM unstale.dead_letter
          WHERE target = w.target AND hashtextextended(error, 0) > cause.hash
          ORDER BY 1 LIMIT 1) next
      )
      SELECT cause.error FROM cause, wanted w
      WHERE strpos(lower(cause.error), lower(coalesce(w.error, ''))) > 0
      """;

  /** The planner drops one side of the OR, and so reads one index or the other. */
  private static final String PAGE =
      """
      WITH wanted (target, key, since, errors, before_time, before_id, size) AS NOT MATERIALIZED (
        VALUES (?::text, ?::text, ?::timestamptz, ?::text[], ?::timestamptz, ?::bigint, ?::int)
      )
      SELECT d.* FROM wanted w, unnest(errors) AS cause, LATERAL (
        SELECT last_failed_at, id FROM unstale.dead_letter
        WHERE target = w.target AND (w.since IS NULL OR last_failed_at >= w.since)
          AND (before_id IS NULL OR (last_failed_at, id) < (before_time, before_id))
          AND (w.key IS NULL AND hashtextextended(error, 0) = hashtextextended(cause, 0)
            OR w.key IS NOT NULL AND error = cause AND fingerprint = ANY (ARRAY[
              unstale.fingerprint('evict', w.key), unstale.fingerprint('evict_prefix', w.key),
              unstale.fingerprint('evict_template', w.key)]))
        ORDER BY last_failed_at DESC, id DESC LIMIT w.size) d
      ORDER BY last_failed_at DESC, id DESC LIMIT (SELECT size FROM wanted)
      """;

  /** Scales up the sample of pages that {@code status} uses. */
  private static final String ESTIMATES =
      """
      SELECT error, (count(*) * 100 / unstale.sample_percent('unstale.dead_letter'))::bigint AS count
      FROM unstale.dead_letter
        TABLESAMPLE SYSTEM (unstale.sample_percent('unstale.dead_letter')) REPEATABLE (0)
      WHERE target = ? AND last_failed_at >= coalesce(?::timestamptz, '-infinity')
      GROUP BY error
      """;

  private static final String RECENT =
      """
      SELECT d.* FROM unnest(?::text[]) AS cause, LATERAL (
        SELECT cache_key, error FROM unstale.dead_letter
        WHERE target = ? AND hashtextextended(error, 0) = hashtextextended(cause, 0)
          AND last_failed_at >= ?
          AND CASE WHEN ? THEN cache_key ^@ ANY (?::text[]) ELSE cache_key = ANY (?::text[]) END
        LIMIT 100) d
      """;

  private static final String BY_ID =
      """
      SELECT * FROM unstale.dead_letter WHERE id = ANY (?::bigint[])
      ORDER BY last_failed_at DESC, id DESC
      """;

  private static final String EXISTING =
      "SELECT last_failed_at, id FROM unstale.dead_letter WHERE id = ANY (?::bigint[])";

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

  /** The commonest cause comes first. The causes share one budget of rows to count. */
  public List<Cause> causes(Filter filter) {
    List<String> errors = errors(filter);
    int limit = COUNTED_ROWS / Math.max(1, errors.size()) + 1;
    Map<String, Long> estimates = null;
    List<Cause> causes = new ArrayList<>();
    for (String error : errors) {
      List<Place> latest = page(filter, List.of(error), null, limit);
      long count = latest.size();
      boolean estimated = count == limit;
      if (estimated) {
        estimates = estimates == null ? estimates(filter) : estimates;
        count = Math.max(count, estimates.getOrDefault(error, 0L));
      }
      if (count > 0) {
        causes.add(new Cause(error, count, estimated, latest.get(0).lastFailedAt()));
      }
    }
    causes.sort(Comparator.comparingLong(Cause::count).reversed());
    return causes;
  }

  /** The page that follows a place, or the first one. */
  public List<Place> page(Filter filter, @Nullable Place after, int limit) {
    return page(filter, errors(filter), after, limit);
  }

  /** The places of those among these ids that exist. */
  public List<Place> existing(List<Long> ids) {
    return database.query(EXISTING, DeadLetters::place, (Object) ids.toArray(Long[]::new));
  }

  /** The dead letters with these ids, the latest failure first. */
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

  /** The keys and errors of some that failed lately, among these keys or below these prefixes. */
  List<Map.Entry<String, String>> recent(
      String target, Instant since, String[] keys, boolean byPrefix) {
    return IndexSearch.run(
        database,
        RECENT,
        row -> Map.entry(row.getString("cache_key"), row.getString("error")),
        errors(new Filter(target, null, null, null)).toArray(String[]::new),
        target,
        since,
        byPrefix,
        keys,
        keys);
  }

  private List<String> errors(Filter filter) {
    return IndexSearch.run(
        database, ERRORS, row -> row.getString("error"), filter.target(), filter.error());
  }

  private List<Place> page(Filter filter, List<String> errors, @Nullable Place after, int limit) {
    return IndexSearch.run(
        database,
        PAGE,
        DeadLetters::place,
        filter.target(),
        filter.key(),
        filter.since(),
        errors.toArray(String[]::new),
        after == null ? null : after.lastFailedAt(),
        after == null ? null : after.id(),
        limit);
  }

  private Map<String, Long> estimates(Filter filter) {
    return database
        .query(
            ESTIMATES,
            row -> Map.entry(row.getString("error"), row.getLong("count")),
            filter.target(),
            filter.since())
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static Place place(ResultSet row) throws SQLException {
    return new Place(row.getTimestamp("last_failed_at").toInstant(), row.getLong("id"));
  }
}
