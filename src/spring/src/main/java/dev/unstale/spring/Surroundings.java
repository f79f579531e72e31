package dev.unstale.spring;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * What a load inherits from its thread, in transactions and persistence contexts, and whether that
 * could show it rows that are uncommitted or older than its lease.
 */
final class Surroundings {
  private static final String INSPECT =
      """
      SELECT pg_current_xact_id_if_assigned() IS NOT NULL AS has_written,
             current_setting('transaction_isolation') IN ('repeatable read', 'serializable')
               AS keeps_snapshot
      """;

  /** Those whose transaction had run a statement, and so may have a snapshot. */
  private final Set<DataSource> begun;

  private final @Nullable Obstacle before;

  private Surroundings(Set<DataSource> begun, @Nullable Obstacle before) {
    this.begun = begun;
    this.before = before;
  }

  /** Looks around once the lease is taken. */
  static Surroundings beforeLoad() {
    Set<DataSource> begun = new HashSet<>();
    for (DataSource source : boundDataSources()) {
      try (BoundConnection bound = new BoundConnection(source)) {
        if (!bound.isIdle()) {
          begun.add(source);
        }
      }
    }
    // Under SERIALIZABLE, comparing entities in vain would leave locks that can fail a commit.
    Obstacle before =
        !begun.isEmpty() && PersistenceContexts.holdEntities() ? inTransactions(begun) : null;
    if (before == null && !PersistenceContexts.areCurrent()) {
      before = Obstacle.PERSISTENCE_CONTEXT;
    }
    return new Surroundings(begun, before);
  }

  @Nullable Obstacle obstacleBefore() {
    return before;
  }

  @Nullable Obstacle obstacleAfter() {
    Obstacle obstacle = before == null ? inTransactions(begun) : before;
    return obstacle == null && PersistenceContexts.haveChanges() ? Obstacle.WRITTEN : obstacle;
  }

  /** Asks PostgreSQL, which knows of every write and isolation level, whatever set it. */
  private static @Nullable Obstacle inTransactions(Set<DataSource> begun) {
    boolean accountedFor = !TransactionSynchronizationManager.isActualTransactionActive();
    for (DataSource source : boundDataSources()) {
      try (BoundConnection bound = new BoundConnection(source)) {
        Obstacle obstacle = bound.isIdle() ? null : inspect(bound, begun.contains(source));
        if (obstacle != null) {
          return obstacle;
        }
        accountedFor |= !bound.connection().getAutoCommit();
      } catch (SQLException e) {
        return Obstacle.FOREIGN_TRANSACTION;
      }
    }
    return accountedFor ? null : Obstacle.FOREIGN_TRANSACTION;
  }

  private static @Nullable Obstacle inspect(BoundConnection bound, boolean hadBegun)
      throws SQLException {
    if (!bound.isOpen()) {
      return Obstacle.FOREIGN_TRANSACTION;
    }
    try (PreparedStatement statement = bound.connection().prepareStatement(INSPECT);
        ResultSet row = statement.executeQuery()) {
      row.next();
      if (row.getBoolean("has_written")) {
        return Obstacle.WRITTEN;
      }
      return hadBegun && row.getBoolean("keeps_snapshot") ? Obstacle.OLD_SNAPSHOT : null;
    }
  }

  private static List<DataSource> boundDataSources() {
    List<DataSource> sources = new ArrayList<>(0);
    for (Object key : TransactionSynchronizationManager.getResourceMap().keySet()) {
      if (key instanceof DataSource source) {
        sources.add(source);
      }
    }
    return sources;
  }
}
