package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a query that stops early by reading an index in order, whatever the statistics say. */
final class IndexSearch {
  private static final String KEEP_TO_INDEXES =
      """
      SET LOCAL enable_sort = off; SET LOCAL enable_seqscan = off;
      SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off
      """;

  private IndexSearch() {}

  static <T> List<T> run(
      Database database, String sql, Sql.RowMapper<T> mapper, @Nullable Object... parameters) {
    return database.transaction(
        session -> {
          session.update(KEEP_TO_INDEXES);
          return session.query(sql, mapper, parameters);
        });
  }
}
