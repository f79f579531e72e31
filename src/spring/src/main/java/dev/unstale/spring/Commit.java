package dev.unstale.spring;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The evictions of one transaction that can write. It gathers them into one INSERT for each cache
 * just before the commit, and evicts directly after it, so that the writer reads its own writes.
 */
final class Commit implements TransactionSynchronization {
  private static final ThreadLocal<@Nullable Commit> CURRENT = new ThreadLocal<>();

  private enum Stage {
    WORKING,
    COMMITTING,
    COMMITTED,
    COMPLETED
  }

  /** What was bound to the thread already, and so is not this transaction's to commit. */
  private final List<Object> inherited = boundResources();

  private List<Object> resources = inherited;

  /** Evictions whose rows commit with this transaction. */
  private final Map<Region, Changes> carried = new HashMap<>();

  /** Those that it does not, or may not, carry. They get a transaction after it. */
  private final Map<Region, Changes> afterwards = new HashMap<>();

  private volatile Stage stage = Stage.WORKING;

  private Commit() {}

  static void beforeBegin() {
    CURRENT.set(new Commit());
  }

  static void afterBegin(boolean begun) {
    Commit commit = requireNonNull(CURRENT.get());
    if (begun && TransactionSynchronizationManager.isSynchronizationActive()) {
      commit.resources = boundResources();
      TransactionSynchronizationManager.registerSynchronization(commit);
    } else {
      CURRENT.remove();
    }
  }

  /** The commit ahead of this thread; null if it is in no transaction that can write. */
  static @Nullable Commit ahead() {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()
        || TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
      return null;
    }
    Commit commit = CURRENT.get();
    if (commit == null || commit.stage == Stage.COMPLETED) {
      // Its manager is not a bean, so nobody saw which connection it took. It carries nothing.
      beforeBegin();
      afterBegin(true);
    }
    return CURRENT.get();
  }

  /** The thread's transaction, if it has evictions that nobody else can see yet. */
  static @Nullable Commit withEvictions() {
    Commit commit = CURRENT.get();
    return commit != null && commit.hasEvictions() ? commit : null;
  }

  synchronized boolean evicts(Region region, String key) {
    return contains(carried.get(region), key) || contains(afterwards.get(region), key);
  }

  /** Takes on an eviction, if its row can commit with this transaction. */
  synchronized boolean carry(Region region, @Nullable String key) {
    Object connection = region.evictions.boundConnection();
    if (stage.compareTo(Stage.COMMITTED) >= 0
        || connection == null
        || inherited.contains(connection)
        || !resources.contains(connection)) {
      return false;
    }
    if (stage == Stage.COMMITTING) {
      region.evictions.join(region.changes().add(key));
    }
    carried.computeIfAbsent(region, Region::changes).add(key);
    return true;
  }

  /** Has a key evicted when the transaction has ended, unless it has already. From any thread. */
  synchronized void evictAfterwards(Region region, @Nullable String key) {
    if (stage != Stage.COMPLETED) {
      afterwards.computeIfAbsent(region, Region::changes).add(key);
    }
  }

  /** Before the application's own callbacks, which may read the cache. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void suspend() {
    CURRENT.remove();
  }

  @Override
  public void resume() {
    CURRENT.set(this);
  }

  @Override
  public void beforeCommit(boolean readOnly) {
    stage = Stage.COMMITTING;
    carried.forEach((region, changes) -> region.evictions.join(changes));
  }

  @Override
  public void afterCommit() {
    stage = Stage.COMMITTED;
    carried.values().forEach(Changes::evictNow);
    carried.clear();
  }

  @Override
  public void afterCompletion(int status) {
    CURRENT.remove();
    synchronized (this) {
      stage = Stage.COMPLETED;
    }
    if (status == STATUS_UNKNOWN) {
      carried.values().forEach(Changes::evictNow);
    }
    try {
      afterwards.forEach((region, changes) -> region.evictions.writeAlone(changes));
    } catch (DataAccessException onlyLoggedBySpring) {
      afterwards.values().forEach(Changes::evictNow);
      throw onlyLoggedBySpring;
    }
  }

  private synchronized boolean hasEvictions() {
    return stage != Stage.COMPLETED && !(carried.isEmpty() && afterwards.isEmpty());
  }

  private static boolean contains(@Nullable Changes changes, String key) {
    return changes != null && changes.contains(key);
  }

  private static List<Object> boundResources() {
    return new ArrayList<>(TransactionSynchronizationManager.getResourceMap().values());
  }
}
