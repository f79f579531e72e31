package dev.unstale.relay.postgres.operator;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A refused row: a retry that waits, or a dead letter. */
public record Failure(
    long id,
    String target,
    String op,
    String cacheKey,
    @Nullable Long version,
    String error,
    int attempts,
    Instant failingSince,
    Instant lastFailedAt) {

  static Failure read(ResultSet row) throws SQLException {
    return new Failure(
        row.getLong("id"),
        row.getString("target"),
        row.getString("op"),
        row.getString("cache_key"),
        row.getObject("version", Long.class),
        row.getString("error"),
        row.getInt("attempts"),
        row.getTimestamp("failing_since").toInstant(),
        row.getTimestamp("last_failed_at").toInstant());
  }
}
