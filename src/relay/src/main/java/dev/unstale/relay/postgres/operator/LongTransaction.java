package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Database;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.LoggerFactory;

/** Work that a person waits for. It may take long, and Ctrl-C ends it on the server too. */
final class LongTransaction {

  private static final Duration MAX_SILENCE = Duration.ofHours(1);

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
