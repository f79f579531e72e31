package dev.unstale.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.unstale.client.Unstale;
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
  private static final String READ_ONLY = "25006";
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

  /** Evicts a key, or all if it is null. True if that is left to the thread's own commit. */
  boolean evict(Region region, @Nullable String key) {
    Commit commit = Commit.ahead();
    if (commit != null && commit.carry(region, key)) {
      return true;
    }
    if (commit != null) {
      commit.evictAfterwards(region, key);
    }
    Changes change = region.changes().add(key);
    if (commit != null && isInOpenTransaction()) {
      join(change);
    } else {
      writeAlone(change);
    }
    return false;
  }

  /** What holds this thread's connection to the outbox's database, if it has one. */
  @Nullable Object boundConnection() {
    return TransactionSynchronizationManager.getResource(source);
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

  /** Writes rows in the transaction of the thread's connection. */
  void join(Changes changes) {
    try (BoundConnection bound = new BoundConnection(source)) {
      changes.write(bound.connection());
    } catch (SQLException e) {
      throw translated(e);
    }
  }

  /** Writes rows and commits them. */
  void writeAlone(Changes changes) {
    boolean readOnly = TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    try {
      if (!readOnly && commitOnHeldConnection(changes)) {
        return;
      }
      // A routing data source would go by this flag, and pick a replica.
      TransactionSynchronizationManager.setCurrentTransactionReadOnly(false);
      try (Connection connection = source.getConnection()) {
        commit(changes, connection);
      }
    } catch (SQLException e) {
      // The change stands, and Spring or a CacheErrorHandler may only log this failure.
      changes.evictNow();
      throw translated(e);
    } finally {
      TransactionSynchronizationManager.setCurrentTransactionReadOnly(readOnly);
    }
  }

  /**
   * After a commit, or in an open JPA view, the thread still holds a connection. If each such
   * thread asked for another, they could drain the pool and wait for each other.
   */
  private boolean commitOnHeldConnection(Changes changes) throws SQLException {
    if (boundConnection() == null) {
      Connection held = PersistenceContexts.heldConnection(source);
      return held != null && commitIfIdle(changes, held);
    }
    try (BoundConnection bound = new BoundConnection(source)) {
      return commitIfIdle(changes, bound.connection());
    }
  }

  private static boolean commitIfIdle(Changes changes, Connection held) throws SQLException {
    if (!BoundConnection.isIdle(held) || held.isReadOnly()) {
      return false;
    }
    try {
      commit(changes, held);
      return true;
    } catch (SQLException e) {
      if (!held.getAutoCommit()) {
        held.rollback();
      }
      // A routing data source may have led it to a replica.
      if (READ_ONLY.equals(e.getSQLState())) {
        return false;
      }
      throw e;
    }
  }

  /** Whether the thread's connection has uncommitted work, which may be the change. */
  private boolean isInOpenTransaction() {
    if (boundConnection() == null) {
      return false;
    }
    try (BoundConnection bound = new BoundConnection(source)) {
      return bound.isOpen() && !bound.connection().isReadOnly();
    } catch (SQLException e) {
      throw translated(e);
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
