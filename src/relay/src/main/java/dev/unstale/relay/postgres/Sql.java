package dev.unstale.relay.postgres;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs single statements at READ COMMITTED, and throws {@link DatabaseFailure}. Parameters are what
 * the driver takes (arrays too), an {@link java.time.Instant}, or a {@link java.time.Duration} for
 * {@code ?::interval}.
 */
public interface Sql {
  /** Reads the current row of a result. */
  @FunctionalInterface
  interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... parameters);

  /** Returns the number of rows changed, or -1 for a statement that returns rows. */
  long update(String sql, @Nullable Object... parameters);
}
