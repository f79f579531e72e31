package dev.unstale.relay.postgres;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Runs Flyway inside a transaction that the caller owns.
 *
 * <p>Left alone, Flyway spreads its work over connections and transactions, and sets the session's
 * search path in between. Behind PgBouncer that setting would land in an application's session.
 */
final class FlywayRun {
  private static final Set<String> LEFT_TO_THE_CALLER = Set.of("setAutoCommit", "commit", "close");

  private FlywayRun() {}

  /** Returns how many migrations it applied. */
  static int migrate(Session session) throws SQLException {
    try {
      int applied =
          Flyway.configure(FlywayRun.class.getClassLoader())
              .dataSource(new SingleSource(pinned(session.connection())))
              .schemas("unstale")
              .locations("classpath:" + Migration.LOCATION)
              .placeholderReplacement(false)
              .loggers("slf4j")
              .load()
              .migrate()
              .migrationsExecuted;
      session.update("RESET search_path; RESET ROLE");
      return applied;
    } catch (FlywayException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof SQLException refusal) {
          throw refusal;
        }
      }
      throw new DatabaseFailure(
          "Cannot migrate: " + String.valueOf(e.getMessage()).replaceAll("\\s+", " "));
    }
  }

  private static Connection pinned(Connection connection) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          try {
            return LEFT_TO_THE_CALLER.contains(method.getName())
                ? null
                : method.invoke(connection, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Class<?>[] types = {Connection.class};
    return (Connection) Proxy.newProxyInstance(FlywayRun.class.getClassLoader(), types, handler);
  }

  @SuppressWarnings("serial") // the superclass supplies only DataSource's other methods
  private static final class SingleSource extends PGSimpleDataSource {
    private final Connection connection;

    SingleSource(Connection connection) {
      this.connection = connection;
    }

    @Override
    public Connection getConnection() {
      return connection;
    }
  }
}
