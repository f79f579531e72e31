package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.model.Sweep;
import dev.unstale.relay.postgres.Database;
import java.time.Instant;
import java.util.List;

/** The sweeps that have not ended. */
public final class OpenSweeps {

  /** One that waits or runs. */
  public record OpenSweep(Sweep.Kind op, String cacheKey, Instant requestedAt) {

    public Sweep sweep() {
      return new Sweep(op, cacheKey);
    }
  }

  private static final String OLDEST =
      """
      SELECT op, cache_key, requested_at FROM unstale.sweep
      WHERE target = ? AND (waiting OR running) ORDER BY requested_at LIMIT ?
      """;

  private static final String ANY_OF =
      """
      SELECT EXISTS (
        SELECT FROM unnest(?::text[]) AS prefix
        JOIN unstale.sweep ON fingerprint = unstale.fingerprint('evict_prefix', prefix)
        WHERE target = ? AND (waiting OR running))
      """;

  private final Database database;

  public OpenSweeps(Database database) {
    this.database = database;
  }

  public List<OpenSweep> oldest(String target, int limit) {
    return database.query(
        OLDEST,
        row ->
            new OpenSweep(
                Sweep.Kind.of(row.getString("op")),
                row.getString("cache_key"),
                row.getTimestamp("requested_at").toInstant()),
        target,
        limit);
  }

  /** Whether the sweep of any of these prefixes is open. */
  public boolean anyOf(String target, List<String> prefixes) {
    return database
        .query(ANY_OF, row -> row.getBoolean(1), prefixes.toArray(String[]::new), target)
        .get(0);
  }
}
