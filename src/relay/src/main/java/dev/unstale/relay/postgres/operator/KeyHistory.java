package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.model.Op;
import dev.unstale.relay.postgres.Database;
import java.time.Instant;
import java.util.List;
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
        WHEN 'bloom_add' THEN false
        ELSE o.cache_key = ANY (w.spellings)
      END
      LIMIT ?
      """;

  private static final String CUT_OFF =
      "SELECT EXISTS (SELECT FROM unstale.outbox ORDER BY txid DESC, id DESC OFFSET ?)";

  private static final String RETRIES =
      """
      SELECT r.* FROM unnest(?::text[]) AS key
      JOIN unstale.retry r ON fingerprint = unstale.fingerprint(?, key)
      WHERE target = ? ORDER BY id
      """;

  private static final String DEAD_LETTERS =
      """
      SELECT d.* FROM unnest(?::text[]) AS key
      JOIN unstale.dead_letter d ON fingerprint = unstale.fingerprint(?, key)
      WHERE target = ? ORDER BY id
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
    return LongTransaction.search(database, CUT_OFF, row -> row.getBoolean(1), MAX_SEARCHED_ROWS).get(0);
  }

  /** The retries of these keys. A refused put waits as an eviction. */
  public List<Failure> retries(Op op, List<String> keys) {
    return database.query(RETRIES, Failure::read, keys.toArray(String[]::new), op.sqlName(), target);
  }

  public List<Failure> deadLetters(Op op, List<String> keys) {
    return database.query(DEAD_LETTERS, Failure::read, keys.toArray(String[]::new), op.sqlName(), target);
  }
}
