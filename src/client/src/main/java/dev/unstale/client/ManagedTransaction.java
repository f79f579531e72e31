package dev.unstale.client;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A transaction whose commit the client sees, and can follow with direct evictions. */
record ManagedTransaction(Connection connection, OwnWrites ownWrites) {

  <T extends @Nullable Object> T run(Unstale.Work<T> work) throws SQLException {
    boolean autoCommit = connection.getAutoCommit();
    connection.setAutoCommit(false);
    Transaction transaction = ownWrites.begin(Transaction.behind(connection), true);
    boolean mayHaveCommitted = false;
    try {
      T result = work.run(connection);
      mayHaveCommitted = true;
      connection.commit();
      connection.setAutoCommit(autoCommit);
      return result;
    } catch (Throwable e) {
      // Work in Kotlin can throw any checked exception.
      rollBack(autoCommit, e);
      throw e;
    } finally {
      ownWrites.end(transaction);
      if (mayHaveCommitted) {
        ownWrites.evict(transaction.changes());
      }
    }
  }

  private void rollBack(boolean autoCommit, Throwable cause) {
    try {
      connection.rollback();
      connection.setAutoCommit(autoCommit);
    } catch (SQLException e) {
      cause.addSuppressed(e);
    }
  }
}
