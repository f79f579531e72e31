package dev.unstale.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.unstale.client.Unstale;
import dev.unstale.client.UnstaleCache;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.jdbc.support.SQLExceptionTranslator;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Writes outbox rows: in the thread's transaction where that is possible, and else in their own.
 */
final class Evictions {
  private static final SQLExceptionTranslator TRANSLATOR = new SQLExceptionSubclassTranslator();

  private final Unstale unstale;
  private final DataSource source;

  Evictions(Unstale unstale, DataSource source) {
    this.unstale = unstale;
    // Transaction managers bind their connection to the target of such a proxy.
    this.source =
        source instanceof TransactionAwareDataSourceProxy proxy
            ? requireNonNull(proxy.getTargetDataSource())
            : source;
  }

  /** Evicts a key, or all if it is null. True if the row is in the thread's transaction. */
  boolean evict(UnstaleCache<String, ?> cache, @Nullable String key) {
    Changes change = new Changes();
    change.add(cache, key);
    Commit commit = currentCommit();
    if (commit != null && join(change)) {
      commit.wrote(cache, key);
      return true;
    }
    if (commit != null) {
      commit.evictAfterwards(cache, key);
    }
    writeAlone(change);
    return false;
  }

  /** The commit ahead of this thread; null if it is in no transaction that can write. */
  @Nullable Commit currentCommit() {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()
        || TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
      return null;
    }
    for (Object registered : TransactionSynchronizationManager.getSynchronizations()) {
      if (registered instanceof Commit commit) {
        return commit;
      }
    }
    Commit commit = new Commit(this::writeAlone);
    TransactionSynchronizationManager.registerSynchronization(commit);
    return commit;
  }

  /** Writes a row and rolls it back, which tries the schema and every grant that a row needs. */
  void requireOutbox() {
    String role = "";
    try (Connection connection = source.getConnection()) {
      role = connection.getMetaData().getUserName();
      connection.setAutoCommit(false);
      try {
        unstale.evictTag(connection, "start-up check");
      } finally {
        connection.rollback();
      }
    } catch (SQLException e) {
      String grant = "SELECT unstale.grant_writer('" + role.replace("'", "''") + "');";
      throw new IllegalStateException(
          switch (String.valueOf(e.getSQLState())) {
            case "42P01", "3F000" ->
                "The database has no Unstale outbox. Run: unstale migrate, and then: " + grant;
            case "42501" -> "The application may not write the outbox. As its owner, run: " + grant;
            default -> "Unstale could not write to its outbox: " + e.getMessage();
          },
          e);
    }
  }

  /** False if the thread's transaction is not on the outbox's database. */
  private boolean join(Changes changes) {
    if (!TransactionSynchronizationManager.hasResource(source)) {
      return false;
    }
    try (BoundConnection bound = new BoundConnection(source)) {
      boolean transactional = !bound.connection().getAutoCommit();
      if (transactional) {
        changes.write(bound.connection());
      }
      return transactional;
    } catch (SQLException e) {
      throw translated(e);
    }
  }

  private void writeAlone(Changes changes) {
    boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    try {
      // After a commit the thread still holds its connection. Asking for more could drain the pool.
      if (!readOnly && TransactionSynchronizationManager.hasResource(source)) {
        try (BoundConnection bound = new BoundConnection(source)) {
          if (bound.isIdle()) {
            commit(changes, bound.connection());
            return;
          }
        }
      }
      // A routing data source would go by this flag, and pick a replica.
      TransactionSynchronizationManager.setCurrentTransactionReadOnly(false);
      try (Connection connection = source.getConnection()) {
        commit(changes, connection);
      }
    } catch (SQLException e) {
      throw translated(e);
    } finally {
      TransactionSynchronizationManager.setCurrentTransactionReadOnly(readOnly);
    }
  }

  /** Under auto-commit the client sees the commit, and evicts directly by itself. */
  private static void commit(Changes changes, Connection connection) throws SQLException {
    changes.write(connection);
    if (!connection.getAutoCommit()) {
      connection.commit();
      changes.evictNow();
    }
  }

  private static DataAccessException translated(SQLException e) {
    String task = "Writing an eviction to Unstale's outbox";
    return requireNonNullElse(
        TRANSLATOR.translate(task, null, e), new UncategorizedSQLException(task, null, e));
  }
}
