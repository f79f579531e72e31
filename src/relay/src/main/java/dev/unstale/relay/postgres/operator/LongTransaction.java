package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.LoggerFactory;

/** Work that a person waits for. It may take long, and Ctrl-C ends it on the server too. */
final class LongTransaction {

  private static final Duration MAX_SILENCE = Duration.ofHours(1);

  private static final String KEEP_TO_INDEXES =
      "SET LOCAL enable_sort = off; SET LOCAL enable_seqscan = off; SET LOCAL jit = off";

  private LongTransaction() {}

  static <T extends @Nullable Object> T run(Database database, Database.Work<T> work) {
    return database.transaction(
        session -> {
          session.connection().setNetworkTimeout(Runnable::run, (int) MAX_SILENCE.toMillis());
          PGConnection connection = session.connection().unwrap(PGConnection.class);
          Thread onExit = new Thread(() -> cancel(connection), "cancel-query");
          Runtime.getRuntime().addShutdownHook(onExit);
          try {
            return work.run(session);
          } finally {
            forget(onExit);
          }
        });
  }

  /** Runs a query that stops early by reading an index in order, whatever the statistics say. */
  static <T> List<T> search(
      Database database, String sql, Sql.RowMapper<T> mapper, @Nullable Object... parameters) {
    return run(
        database,
        session -> {
          session.update(KEEP_TO_INDEXES);
          return session.query(sql, mapper, parameters);
        });
  }

  private static void cancel(PGConnection connection) {
    try {
      connection.cancelQuery();
    } catch (SQLException e) {
      LoggerFactory.getLogger(LongTransaction.class).warn("The query may still be running", e);
    }
  }

  private static void forget(Thread onExit) {
    try {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } catch (IllegalStateException exiting) {
      throw new IllegalStateException("Interrupted", exiting);
    }
  }
}
