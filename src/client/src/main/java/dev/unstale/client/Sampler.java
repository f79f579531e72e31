package dev.unstale.client;

import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compares a fraction of reads with the loader, in the background. A difference is no fault while
 * its eviction is on the way, so it counts only if it is still there {@code maxStaleness} later.
 */
final class Sampler<K, V> {

  private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);
  private static final int MAX_OPEN_SAMPLES = 64;

  private final double fraction;
  private final Parts<V> parts;
  private final Workers workers;
  private final Executor later;
  private final Loader<K, V> truth;
  private final KeySpace<K> keys;
  private final Searches<V> searches;

  /** Takes the hits of the sampler's own looks, which are no reads by the application. */
  private final Counters uncounted = new Counters();

  private final Semaphore places = new Semaphore(MAX_OPEN_SAMPLES);
  private final AtomicBoolean warned = new AtomicBoolean();

  Sampler(
      Parts<V> parts, Shared shared, Loader<K, V> truth, KeySpace<K> keys, Searches<V> searches) {
    this.fraction = parts.policy().sampleFraction();
    this.parts = parts;
    this.workers = shared.workers();
    this.later =
        CompletableFuture.delayedExecutor(
            shared.maxStaleness().toNanos(), TimeUnit.NANOSECONDS, Runnable::run);
    this.truth = truth;
    this.keys = keys;
    this.searches = searches;
  }

  void hit(K key, Optional<V> served) {
    if (ThreadLocalRandom.current().nextDouble() < fraction && places.tryAcquire()) {
      step(() -> compare(key, served));
    }
  }

  private boolean compare(K key, Optional<V> served) throws Exception {
    boolean differs = !same(served, Optional.ofNullable(truth.load(key)));
    parts.counters().samples.increment();
    if (differs) {
      later.execute(() -> step(() -> confirm(key, served)));
    }
    return differs;
  }

  private boolean confirm(K key, Optional<V> served) throws Exception {
    Optional<V> loaded = Optional.ofNullable(truth.load(key));

    Lookup.Hit<V> hit = searches.peek(keys.address(key), uncounted);
    if (hit != null && same(served, hit.value()) && !same(served, loaded)) {
      parts.counters().staleReads.increment();
      if (warned.compareAndSet(false, true)) {
        LOG.warn(
            "Cache \"{}\" served a stale value. Look for a write that evicts no key, or another one.",
            parts.policy().name());
      }
    }
    return false;
  }

  /** Runs a step in the background. Unless it says that another follows, the sample ends. */
  private void step(Callable<Boolean> step) {
    Runnable task =
        () -> {
          boolean goesOn = false;
          try {
            goesOn = step.call();
          } catch (Exception counted) {
            // A failed load says nothing of staleness.
          } finally {
            places.release(goesOn ? 0 : 1);
          }
        };
    if (!workers.offer(task)) {
      places.release();
    }
  }

  /**
   * Equal values may encode differently, and a class may have no equals. Either likeness will do.
   */
  private boolean same(Optional<V> one, Optional<V> other) {
    return one.equals(other)
        || (one.isPresent()
            && other.isPresent()
            && Arrays.equals(parts.codec().encode(one.get()), parts.codec().encode(other.get())));
  }
}
