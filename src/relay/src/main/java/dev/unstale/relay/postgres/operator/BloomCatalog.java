package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Sql;
import java.time.Instant;
import java.util.List;

/** The Bloom filters that a target should have. Redis alone could not tell of one that is gone. */
public final class BloomCatalog {
  private static final String LIST =
      "SELECT name, built_at FROM unstale.bloom_filter WHERE target = ? ORDER BY name";

  private static final String RECORD =
      """
      INSERT INTO unstale.bloom_filter (target, name) VALUES (?, ?)
      ON CONFLICT (target, name) DO UPDATE SET built_at = now()
      """;

  private static final String REMOVE =
      "DELETE FROM unstale.bloom_filter WHERE target = ? AND name = ?";

  /** A filter, and when its last rebuild ended. */
  public record Entry(String name, Instant builtAt) {}

  private final Sql database;
  private final String target;

  public BloomCatalog(Sql database, String target) {
    this.database = database;
    this.target = target;
  }

  public List<Entry> list() {
    return database.query(
        LIST, row -> new Entry(row.getString(1), row.getTimestamp(2).toInstant()), target);
  }

  public List<String> names() {
    return list().stream().map(Entry::name).toList();
  }

  public void recordBuild(String name) {
    database.update(RECORD, target, name);
  }

  /** Tells whether it was listed. */
  public boolean remove(String name) {
    return database.update(REMOVE, target, name) > 0;
  }
}
