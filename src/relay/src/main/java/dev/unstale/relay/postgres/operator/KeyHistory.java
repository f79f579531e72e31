package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.model.Op;
import dev.unstale.relay.postgres.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  /** The newest rows that concern a key, and whether every retained row was searched. */
  public record Search(List<Change> changes, boolean complete) {}

  /**
   * A template is only narrowed down here, by the text before its first brace. The row beyond the
   * limit is returned whatever it holds, to show that the search was cut off.
   */
  private static final String CHANGES =
      """
      WITH wanted (key, target, spellings, searched) AS NOT MATERIALIZED (
        VALUES (?::text, ?::text, ?::text[], ?::int)
      )
      SELECT o.id, o.created_at, o.op, o.cache_key, o.version, rank > searched AS beyond,
        pg_visible_in_snapshot(o.txid, (
          SELECT applied FROM unstale.target WHERE name = w.target)) AS applied
      FROM wanted w, (
        SELECT txid, id, created_at, op, cache_key, version, target,
          row_number() OVER (ORDER BY txid DESC, id DESC ROWS UNBOUNDED PRECEDING) AS rank
        FROM unstale.outbox ORDER BY txid DESC, id DESC LIMIT (SELECT searched + 1 FROM wanted)) o
      WHERE rank > searched OR CASE o.op
        WHEN 'evict' THEN o.cache_key = ANY (w.spellings)
        WHEN 'put' THEN o.cache_key = ANY (w.spellings)
        WHEN 'evict_prefix' THEN starts_with(w.key, o.cache_key)
        WHEN 'evict_template' THEN starts_with(w.key, split_part(o.cache_key, '{', 1))
      END AND coalesce(o.target, w.target) = w.target
      LIMIT ?
      """;

  private static final String RETRIES =
      "SELECT * FROM unstale.retry WHERE target = ? AND fingerprint = unstale.fingerprint('evict', ?)";

  /** A retry that has used no attempt is one whose key was deleted, and whose fence is to come. */
  private static final String ANY_REFUSAL =
      "SELECT error FROM unstale.retry WHERE target = ? AND attempts > 0 LIMIT 1";

  private static final String DEAD_LETTERS =
      """
      SELECT * FROM unstale.dead_letter
      WHERE target = ? AND fingerprint = unstale.fingerprint('evict', ?)
      UNION ALL (
        SELECT * FROM unstale.dead_letter
        WHERE target = ? AND op <> 'evict' AND starts_with(?,
          CASE op WHEN 'evict_template' THEN split_part(cache_key, '{', 1) ELSE cache_key END)
        LIMIT 100)
      """;

  /** A retry that has come due is out of its table while it goes through the outbox again. */
  private static final String RETRYING =
      """
      WITH wanted (target, since, keys, by_prefix) AS NOT MATERIALIZED (
        VALUES (?::text, ?::timestamptz, ?::text[], ?::boolean)
      ), failure AS NOT MATERIALIZED (
        SELECT target, fingerprint, cache_key, error, last_failed_at FROM unstale.retry
        UNION ALL
        SELECT name, unstale.fingerprint(op, cache_key), cache_key, 'refused, and being retried', created_at
        FROM unstale.target, unstale.ranges_since(applied),
          unstale.scan(from_txids, after_ids, before_txids, NULL) o
        WHERE o.target = name AND attempts > 0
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
  public Search changes(String key, List<String> spellings, int limit) {
    List<Optional<Change>> rows =
        IndexSearch.run(
            database,
            CHANGES,
            row -> row.getBoolean("beyond") ? Optional.empty() : Optional.of(change(row)),
            key,
            target,
            spellings.toArray(String[]::new),
            MAX_SEARCHED_ROWS,
            limit);
    List<Change> changes = rows.stream().flatMap(Optional::stream).toList();
    return new Search(changes, changes.size() == rows.size());
  }

  /** A refused put waits as an eviction, so a key has at most one. */
  public List<Failure> retries(String key) {
    return database.query(RETRIES, Failure::read, target, key);
  }

  /** The key's own, and those of the sweeps that may cover it. */
  public List<Failure> deadLetters(String key) {
    return IndexSearch.run(database, DEAD_LETTERS, Failure::read, target, key, target, key);
  }

  /** The errors of the first few among these keys, or below these prefixes, that failed lately. */
  public Map<String, String> refusedSince(Instant since, List<String> keys, boolean byPrefix) {
    String[] wanted = keys.toArray(String[]::new);
    Map<String, String> refused = new TreeMap<>();
    // In this order, so that a retry which turns into a dead letter meanwhile is not missed.
    IndexSearch.run(
            database,
            RETRYING,
            row -> Map.entry(row.getString("cache_key"), row.getString("error")),
            target,
            since,
            wanted,
            byPrefix)
        .forEach(failure -> refused.put(failure.getKey(), failure.getValue()));
    new DeadLetters(database)
        .recent(target, since, wanted, byPrefix)
        .forEach(failure -> refused.put(failure.getKey(), failure.getValue()));
    return refused;
  }

  /** The error of any one key that Redis has refused and that waits for another attempt. */
  public Optional<String> anyRefusal() {
    return database.query(ANY_REFUSAL, row -> row.getString(1), target).stream().findAny();
  }

  private static Change change(ResultSet row) throws SQLException {
    return new Change(
        row.getLong("id"),
        row.getTimestamp("created_at").toInstant(),
        Op.of(row.getString("op")),
        row.getString("cache_key"),
        row.getObject("version", Long.class),
        row.getBoolean("applied"));
  }
}
