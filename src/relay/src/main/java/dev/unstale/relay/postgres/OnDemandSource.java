package dev.unstale.relay.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Where the pool gets its connections. HikariCP meets failures with a backoff of up to 5 s, which
 * would outlast an outage; so it is never shown one. Its thread stays in here, and tries again
 * whenever a caller wants a connection.
 */
@SuppressWarnings("serial") // the superclass supplies only DataSource's other methods
final class OnDemandSource extends PGSimpleDataSource {
  private final DirectSource server;
  private final Semaphore demand = new Semaphore(0);
  private volatile @Nullable SQLException lastFailure;
  private volatile boolean closed;

  OnDemandSource(DirectSource server) {
    this.server = server;
  }

  @Override
  public Connection getConnection() throws SQLException {
    while (!closed) {
      try {
        Connection connection = server.open();
        lastFailure = null;
        return connection;
      } catch (SQLException e) {
        demand.drainPermits();
        lastFailure = e;
        awaitDemand();
      }
    }
    throw new SQLException("The pool is closed");
  }

  /** Returns why the latest attempt failed, or null if it did not. Each failure is a new object. */
  @Nullable SQLException lastFailure() {
    return lastFailure;
  }

  void tryAgain() {
    if (lastFailure != null) {
      demand.release();
    }
  }

  void close() {
    closed = true;
    demand.release();
  }

  /** HikariCP waits this many seconds for an attempt to end when it closes. */
  @Override
  public int getLoginTimeout() {
    return 1;
  }

  private void awaitDemand() throws SQLException {
    try {
      if (!closed) {
        demand.acquire();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLException("The pool is closing", e);
    }
  }
}
