package dev.unstale.client;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An open transaction on which this thread writes, and what it has changed so far. */
final class Transaction {

  /** Past this many keys, a transaction counts as having changed whole caches. */
  private static final int MAX_KEYS = 10_000;

  /** The driver's interface, which is not on the client's own class path. */
  private static final String PGJDBC = "org.postgresql.core.BaseConnection";

  final Connection connection;

  /** Whether {@link Unstale#inTransaction} runs it, and will say when it ends. */
  final boolean managed;

  private final Map<String, Change> changes = new HashMap<>();

  Transaction(Connection connection, boolean managed) {
    this.connection = connection;
    this.managed = managed;
  }

  /** Records changes, where {@code wholeCache} is one that covers them all. */
  void add(List<Change> added, Change wholeCache) {
    for (Change change : changes.size() + added.size() > MAX_KEYS ? List.of(wholeCache) : added) {
      changes.merge(change.redisKey(), change, (old, next) -> old.delete() ? old : next);
    }
  }

  void forget(List<Change> done) {
    done.forEach(change -> changes.remove(change.redisKey()));
  }

  List<Change> changes() {
    return List.copyOf(changes.values());
  }

  boolean hasChanged(Address<?> address) {
    return address.anyKey(changes::containsKey);
  }

  boolean hasEnded() {
    return !managed && !isOpen(connection);
  }

  /**
   * JDBC cannot tell whether a transaction is open, and asking the server would open one. pgjdbc
   * knows; under another driver it is open until the connection closes or commits by itself.
   */
  static boolean isOpen(Connection connection) {
    try {
      return !connection.isClosed() && !isIdle(connection);
    } catch (SQLException broken) {
      return false;
    }
  }

  /**
   * The connection that lasts as long as the transaction. A framework may lend out a handle for
   * each statement, as Spring's TransactionAwareDataSourceProxy does, and closing that ends
   * nothing.
   */
  static Connection behind(Connection handle) throws SQLException {
    return Driver.stateOf(handle) == null ? handle : handle.getMetaData().getConnection();
  }

  private static boolean isIdle(Connection connection) throws SQLException {
    Method state = Driver.stateOf(connection);
    if (state == null) {
      return connection.getAutoCommit();
    }
    try {
      return state.invoke(connection.unwrap(state.getDeclaringClass())).toString().equals("IDLE");
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("pgjdbc did not give its transaction state", e);
    }
  }

  private static final class Driver {
    private static final @Nullable Method TRANSACTION_STATE = find();

    /** Null unless the connection is pgjdbc's. */
    static @Nullable Method stateOf(Connection connection) throws SQLException {
      Method state = TRANSACTION_STATE;
      return state != null && connection.isWrapperFor(state.getDeclaringClass()) ? state : null;
    }

    private static @Nullable Method find() {
      try {
        return Class.forName(PGJDBC).getMethod("getTransactionState");
      } catch (ReflectiveOperationException anotherDriver) {
        return null;
      }
    }
  }
}
