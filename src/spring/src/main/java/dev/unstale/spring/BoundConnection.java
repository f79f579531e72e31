package dev.unstale.spring;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.springframework.jdbc.datasource.DataSourceUtils;

/** A loan of the connection that Spring has bound to this thread. */
record BoundConnection(DataSource source, Connection connection) implements AutoCloseable {

  BoundConnection(DataSource source) {
    this(source, DataSourceUtils.getConnection(source));
  }

  /** Whether it is known to have run no statement since its last commit or rollback. */
  boolean isIdle() {
    return isIdle(connection);
  }

  static boolean isIdle(Connection connection) {
    return state(connection) == TransactionState.IDLE;
  }

  /** Whether it is known to be in a PostgreSQL transaction that has not failed. */
  boolean isOpen() {
    return state(connection) == TransactionState.OPEN;
  }

  @Override
  public void close() {
    DataSourceUtils.releaseConnection(connection, source);
  }

  private static TransactionState state(Connection connection) {
    try {
      return connection.unwrap(BaseConnection.class).getTransactionState();
    } catch (SQLException closedOrAnotherDriver) {
      return TransactionState.FAILED;
    }
  }
}
