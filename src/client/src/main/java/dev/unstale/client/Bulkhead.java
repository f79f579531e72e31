package dev.unstale.client;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Bounds the loads that one cache sends to the database at once. */
final class Bulkhead {

  private final Policy<?> policy;
  private final Semaphore places;
  private final Set<Thread> inside = ConcurrentHashMap.newKeySet();

  Bulkhead(Policy<?> policy) {
    this.policy = policy;
    this.places = new Semaphore(policy.maxConcurrentLoads(), true);
  }

  /** Waits for a place, and returns the action that gives it up. */
  Runnable enter() throws InterruptedException {
    Thread thread = Thread.currentThread();
    if (inside.contains(thread)) {
      // A loader that reads its own cache shares its place, or a full bulkhead would deadlock.
      return () -> {};
    }
    if (!places.tryAcquire(policy.maxWait().toNanos(), TimeUnit.NANOSECONDS)) {
      throw new OverloadedException(policy.name(), policy.maxConcurrentLoads(), policy.maxWait());
    }
    inside.add(thread);
    return () -> {
      inside.remove(thread);
      places.release();
    };
  }
}
