package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.model.Op;
import dev.unstale.relay.postgres.Database;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What PostgreSQL remembers of single keys. */
public final class KeyHistory {

  /** The outbox has no index on its keys, which would tax every writer, so a search is cut off. */
  public static final int MAX_SEARCHED_ROWS = 1_000_000;

  /** An outbox row, without its value. */
  public record Change(
      long id,
      Instant createdAt,
      Op op,
      String cacheKey,
      @Nullable Long version,
      boolean applied) {}

  /** A template is only narrowed down here, by the text before its first brace. */
  private static final String CHANGES =
      """
      WITH wanted (key, target, spellings) AS (VALUES (?::text, ?::text, ?::text[]))
      SELECT o.id, o.created_at, o.op, o.cache_key, o.version,
        pg_visible_in_snapshot(o.txid, (
          SELECT applied FROM unstale.target WHERE name = w.target)) AS applied
      FROM wanted w, (
        SELECT txid, id, created_at, op, cache_key, version, target FROM unstale.outbox
        ORDER BY txid DESC, id DESC LIMIT ?) o
      WHERE coalesce(o.target, w.target) = w.target AND CASE o.op
        WHEN 'evict_prefix' THEN starts_with(w.key, o.cache_key)
        WHEN 'evict_template' THEN starts_with(w.key, split_part(o.cache_key, '{', 1))
        ELSE o.op IN ('evict', 'put') AND o.cache_key = ANY (w.spellings)
      END
      LIMIT ?
      """;

  private static final String CUT_OFF =
      "SELECT EXISTS (SELECT FROM unstale.outbox ORDER BY txid DESC, id DESC OFFSET ?)";

  private static final String RETRIES =
      "SELECT * FROM unstale.retry WHERE target = ? AND fingerprint = unstale.fingerprint('evict', ?)";

  private static final String DEAD_LETTERS =
      """
      SELECT * FROM unstale.dead_letter
      WHERE target = ? AND fingerprint = unstale.fingerprint('evict', ?)
      """;

  /** A retry that has come due is in neither table while it goes through the outbox again. */
  private static final String REFUSED =
      """
      WITH wanted (target, since, keys, by_prefix) AS NOT MATERIALIZED (
        VALUES (?::text, ?::timestamptz, ?::text[], ?::boolean)
      ), failure AS NOT MATERIALIZED (
        SELECT target, fingerprint, cache_key, error, last_failed_at FROM unstale.retry
        UNION ALL
        SELECT target, fingerprint, cache_key, error, last_failed_at FROM unstale.dead_letter
        UNION ALL
        SELECT name, unstale.fingerprint(op, cache_key), cache_key, 'refused, and being retried', created_at
        FROM unstale.target, LATERAL (
          SELECT * FROM unstale.outbox WHERE txid >= pg_snapshot_xmin(applied) OFFSET 0) o
        WHERE o.target = name AND attempts > 0 AND NOT pg_visible_in_snapshot(txid, applied)
      )
      SELECT cache_key, error FROM failure JOIN wanted USING (target)
      WHERE last_failed_at >= since AND (by_prefix AND cache_key ^@ ANY (keys) OR NOT by_prefix
        AND fingerprint = ANY (ARRAY(SELECT unstale.fingerprint('evict', unnest(keys)) FROM wanted)))
      LIMIT 100
      """;

  private final Database database;
  private final String target;

  public KeyHistory(Database database, String target) {
    this.database = database;
    this.target = target;
  }

  /** The newest rows that name any of the spellings, or sweep below a prefix of the key. */
  public List<Change> changes(String key, List<String> spellings, int limit) {
    return LongTransaction.search(
        database,
        CHANGES,
        row ->
            new Change(
                row.getLong("id"),
                row.getTimestamp("created_at").toInstant(),
                Op.of(row.getString("op")),
                row.getString("cache_key"),
                row.getObject("version", Long.class),
                row.getBoolean("applied")),
        key,
        target,
        spellings.toArray(String[]::new),
        MAX_SEARCHED_ROWS,
        limit);
  }

  /** Whether the outbox has rows that {@link #changes} does not reach. */
  public boolean isCutOff() {
    return LongTransaction.search(database, CUT_OFF, row -> row.getBoolean(1), MAX_SEARCHED_ROWS)
        .get(0);
  }

  /** A refused put waits as an eviction, so a key has at most one. */
  public List<Failure> retries(String key) {
    return database.query(RETRIES, Failure::read, target, key);
  }

  public List<Failure> deadLetters(String key) {
    return database.query(DEAD_LETTERS, Failure::read, target, key);
  }

  /** The errors of the first few among these keys, or below these prefixes, that failed lately. */
  public Map<String, String> refusedSince(Instant since, List<String> keys, boolean byPrefix) {
    Map<String, String> refused = new TreeMap<>();
    LongTransaction.search(
            database,
            REFUSED,
            row -> Map.entry(row.getString("cache_key"), row.getString("error")),
            target,
            since,
            keys.toArray(String[]::new),
            byPrefix)
        .forEach(failure -> refused.put(failure.getKey(), failure.getValue()));
    return refused;
  }
}
