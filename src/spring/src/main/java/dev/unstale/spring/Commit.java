package dev.unstale.spring;

import dev.unstale.client.UnstaleCache;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;

/** Follows one transaction to its end, and then evicts directly so that it reads its own writes. */
final class Commit implements TransactionSynchronization {
  private final Consumer<Changes> writeAlone;
  private final Changes written = new Changes();

  /** Evictions that the commit does not, or may not, carry. They get a transaction after it. */
  private final Changes afterwards = new Changes();

  private boolean completing;
  private boolean completed;

  Commit(Consumer<Changes> writeAlone) {
    this.writeAlone = writeAlone;
  }

  /** Takes note of a row on the transaction's connection. */
  synchronized void wrote(UnstaleCache<String, ?> cache, @Nullable String key) {
    (completing ? afterwards : written).add(cache, key);
  }

  /** Has a key evicted when the transaction has ended, unless it has already. From any thread. */
  synchronized void evictAfterwards(UnstaleCache<String, ?> cache, @Nullable String key) {
    if (!completed) {
      afterwards.add(cache, key);
    }
  }

  /** Before the application's own callbacks, which may read the cache. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public synchronized void beforeCompletion() {
    completing = true;
  }

  @Override
  public void afterCommit() {
    written.evictNow();
  }

  @Override
  public void afterCompletion(int status) {
    synchronized (this) {
      completed = true;
    }
    if (!completing && status != STATUS_ROLLED_BACK) {
      // Registered too late to see the commit coming, as from another callback's afterCommit.
      afterwards.addAll(written);
    } else if (status == STATUS_UNKNOWN) {
      written.evictNow();
    }
    if (!afterwards.isEmpty()) {
      writeAlone.accept(afterwards);
    }
  }
}
