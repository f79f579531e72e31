package dev.unstale.relay.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.unstale.relay.config.DatabaseUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pool of connections to PostgreSQL. It is thread-safe, and does no I/O until it is used.
 *
 * <p>Every transaction says READ COMMITTED: under a default of SERIALIZABLE, a plain read of the
 * outbox could make an application's INSERT fail. And each limits its waits for locks: a waiting
 * backend does not notice that its client has given up, so every new attempt would take one more of
 * the application's connections.
 */
public final class Database implements Sql, AutoCloseable {
  private static final int DEFAULT_POOL_SIZE = 4;
  private static final Duration DEFAULT_SOCKET_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration MAX_WAIT = DirectSource.LOGIN_TIMEOUT.plusSeconds(1);
  private static final Duration WAIT_SLICE = Duration.ofMillis(250);
  private static final Duration VALIDATION_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(1);

  /** What a transaction does. */
  @FunctionalInterface
  public interface Work<T extends @Nullable Object> {
    T run(Session session) throws SQLException;
  }

  private final DatabaseUrl url;
  private final OnDemandSource source;
  private final HikariDataSource pool;
  private final String limitLockWaits;

  public Database(DatabaseUrl url) {
    this(url, DEFAULT_POOL_SIZE, DEFAULT_SOCKET_TIMEOUT);
  }

  /** Makes a pool whose statements fail when the server is silent for {@code socketTimeout}. */
  public Database(DatabaseUrl url, int poolSize, Duration socketTimeout) {
    this.url = url;
    this.limitLockWaits = "SET LOCAL lock_timeout = " + socketTimeout.toMillis() / 2;
    this.source = new OnDemandSource(new DirectSource(url, socketTimeout));
    HikariConfig config = new HikariConfig();
    config.setPoolName("postgres");
    config.setDataSource(source);
    config.setMaximumPoolSize(poolSize);
    config.setMinimumIdle(0);
    config.setIdleTimeout(IDLE_TIMEOUT.toMillis());
    config.setInitializationFailTimeout(-1);
    config.setConnectionTimeout(WAIT_SLICE.toMillis());
    config.setValidationTimeout(VALIDATION_TIMEOUT.toMillis());
    this.pool = new HikariDataSource(config);
  }

  public DatabaseUrl url() {
    return url;
  }

  /** Lends a connection. It fails as soon as one fresh attempt to reach the server has failed. */
  @SuppressWarnings("ReferenceEquality") // a new failure is a new object
  public Connection connection() {
    long start = System.nanoTime();
    SQLException earlier = source.lastFailure();
    source.tryAgain();
    while (true) {
      try {
        return pool.getConnection();
      } catch (SQLTransientConnectionException stillWaiting) {
        SQLException latest = source.lastFailure();
        if (latest != null && latest != earlier) {
          throw failure(latest);
        }
        if (System.nanoTime() - start > MAX_WAIT.toNanos()) {
          throw failure(new SQLException("no connection became free in time", "08001"));
        }
      } catch (SQLException e) {
        throw failure(e);
      }
    }
  }

  /** Closes a borrowed connection for good. */
  public void evict(Connection connection) {
    pool.evictConnection(connection);
  }

  /** Explains an error from a borrowed connection. */
  public DatabaseFailure failure(SQLException e) {
    return new DatabaseFailure(url, e);
  }

  @Override
  public <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
    return borrow(session -> session.query(sql, mapper, parameters));
  }

  @Override
  public long update(String sql, @Nullable Object... parameters) {
    return borrow(session -> session.update(sql, parameters));
  }

  /** Runs work in one transaction, which commits unless the work throws. */
  public <T extends @Nullable Object> T transaction(Work<T> work) {
    return borrow(
        session -> {
          session.connection().setAutoCommit(false);
          session.update("SET TRANSACTION ISOLATION LEVEL READ COMMITTED;" + limitLockWaits);
          T result = work.run(session);
          session.connection().commit();
          return result;
        });
  }

  @Override
  public void close() {
    source.close();
    pool.close();
  }

  private <T extends @Nullable Object> T borrow(Work<T> work) {
    Connection connection = connection();
    try {
      T result = work.run(new Session(url, connection, limitLockWaits));
      connection.close();
      return result;
    } catch (SQLException e) {
      throw discard(connection, failure(e));
    } catch (RuntimeException e) {
      throw discard(connection, e);
    }
  }

  /** Drops a connection that is broken or in a failed transaction, which the server rolls back. */
  RuntimeException discard(Connection connection, RuntimeException cause) {
    evict(connection);
    if (cause instanceof DatabaseFailure failure && failure.isOutage()) {
      // The others lead to the same dead or demoted server.
      pool.getHikariPoolMXBean().softEvictConnections();
    }
    return cause;
  }
}
