package dev.unstale.client;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The read path of one key: L1, then Redis, then the loader.
 *
 * <p>Why no stale value is kept. A search first opens the key's {@link Slot}, then puts a lease in
 * the data key and reads the tokens of the key's tags, and only then loads. So a commit that the
 * load missed is applied after all three: its delete removes the lease or the value, or changes a
 * token, and its announcement closes the slot. Until that happens the value is merely recent, and
 * {@link Freshness} lets it be served only while the load, or the relay's last complete pass, is at
 * most {@code maxStaleness} old.
 */
final class Reader<K, V> {

  private final Parts<V> parts;
  private final KeySpace<K> keys;
  private final Searches<V> searches;
  private final Counters counters;
  private final Workers workers;
  private final @Nullable Loader<K, V> ownLoader;
  private final @Nullable Sampler<K, V> sampler;

  Reader(
      Parts<V> parts,
      KeySpace<K> keys,
      Searches<V> searches,
      Shared shared,
      @Nullable Loader<K, V> ownLoader) {
    this.parts = parts;
    this.keys = keys;
    this.searches = searches;
    this.counters = parts.counters();
    this.workers = shared.workers();
    this.ownLoader = ownLoader;
    this.sampler =
        ownLoader == null || parts.policy().sampleFraction() == 0
            ? null
            : new Sampler<>(
                parts, shared, key -> loadFresh(key, ownLoader).orElse(null), keys, searches);
  }

  /** The usual case, which allocates nothing: a value in L1 that needs no refresh. */
  @Nullable Known<V> quickHit(K key) {
    long upto = parts.announcements().upto();
    Known<V> known = searches.isConfined() ? null : parts.level1().find(key);
    if (known == null || known.isDue(upto, parts.ticker().now())) {
      return null;
    }
    hit(counters.l1Hits, key, known);
    return known;
  }

  void hit(LongAdder level, K key, Known<V> known) {
    counters.hit(level, known.value());
    if (sampler != null) {
      sampler.hit(key, known.value());
    }
  }

  /** Counts a search that has ended or is about to load. */
  void count(Attempt<K, V> attempt) {
    Known<V> found = attempt.found;
    if (found == null) {
      counters.misses.increment();
    } else {
      hit(counters.l2Hits, attempt.address.key(), found);
      refreshIfDue(attempt.address, found);
    }
  }

  Lookup<V> lookup(K key) throws InterruptedException {
    Address<K> address = keys.address(key);
    if (searches.isConfined()) {
      Lookup.Hit<V> hit = searches.peek(address, counters);
      return hit != null ? hit : lead(searches.uncached(address, false), Ticker.NEVER);
    }
    long deadline = searches.deadline();
    // A flight that is abandoned, or that hangs, gets one successor before readers go it alone.
    int waits = 0;
    while (waits < 2) {
      long upto = parts.announcements().upto();
      Slot<V> slot = parts.level1().open(address);
      Known<V> known = slot.known();
      if (known != null && searches.isUsable(known, upto)) {
        return serve(address, slot, known, upto);
      }
      Flight<V> mine = new Flight<>();
      Flight<V> flight = slot.board(mine, known);
      if (flight == null) {
        continue;
      }
      if (flight.equals(mine)) {
        return lead(searches.attempt(address, slot, flight), deadline);
      }
      if (flight.isLedByThisThread()) {
        // It holds an open Fill for this key, and cannot wait for itself.
        break;
      }
      Lookup<V> shared = join(address, slot, flight, waits++ == 0);
      if (shared != null) {
        return shared;
      }
    }
    return lead(searches.uncached(address, true), Ticker.NEVER);
  }

  /** Calls the loader for a miss. */
  Optional<V> load(K key, Lookup<V> lookup, Loader<K, V> loader) throws InterruptedException {
    if (!(lookup instanceof Fill<V> fill)) {
      return ((Lookup.Hit<V>) lookup).value();
    }
    try (fill) {
      V value;
      try {
        value = fill.call(() -> loader.load(key));
      } catch (InterruptedException e) {
        throw e;
      } catch (Exception e) {
        return fill.fail(LoadException.unchecked(parts.policy().name(), e));
      }
      fill.complete(value);
      return Optional.ofNullable(value);
    }
  }

  Optional<V> loadFresh(K key, Loader<K, V> loader) throws InterruptedException {
    return load(key, run(searches.uncached(keys.address(key), false), Ticker.NEVER), loader);
  }

  /** Has a value that is due refreshed in the background, if the cache has a loader. */
  void refreshIfDue(Address<K> address, Known<V> known) {
    Loader<K, V> loader = ownLoader;
    if (loader != null && known.isDue(parts.announcements().upto(), parts.ticker().now())) {
      workers.offer(() -> refresh(address, loader));
    }
  }

  private Lookup<V> serve(Address<K> address, Slot<V> slot, Known<V> known, long upto)
      throws InterruptedException {
    if (searches.takeRefreshTurn(slot, known, upto)) {
      // With no loader to call in the background, one reader refreshes while the rest are served.
      Attempt<K, V> attempt = ownLoader == null ? searches.tryLead(address, slot) : null;
      if (attempt != null) {
        attempt.current = known;
        return lead(attempt, Ticker.NEVER);
      }
      refreshIfDue(address, known);
    }
    hit(counters.l1Hits, address.key(), known);
    return new Lookup.Hit<>(known.value());
  }

  private Lookup<V> lead(Attempt<K, V> attempt, long deadline) throws InterruptedException {
    attempt.refreshes = ownLoader == null;
    try {
      return run(attempt, deadline);
    } finally {
      count(attempt);
    }
  }

  /** Null if the flight gave no answer. */
  private @Nullable Lookup<V> join(
      Address<K> address, Slot<V> slot, Flight<V> flight, boolean first)
      throws InterruptedException {
    if (first) {
      counters.waits.increment();
    }
    if (flight.await(parts.policy().maxWait())) {
      Supplier<Optional<V>> outcome = flight.outcome();
      if (outcome == null) {
        return null;
      }
      counters.misses.increment();
      return new Lookup.Hit<>(outcome.get());
    }
    return flight.second() ? lead(searches.second(address, slot, flight), Ticker.NEVER) : null;
  }

  private Lookup<V> run(Attempt<K, V> attempt, long deadline) throws InterruptedException {
    List<Attempt<K, V>> attempts = List.of(attempt);
    Filler<V>.Load load = null;
    try {
      searches.finder().advance(attempts, deadline);
      load = attempt.step == Attempt.Step.LOAD ? searches.filler().admit(attempts) : null;
      return load == null ? new Lookup.Hit<>(attempt.result()) : new Fill<>(attempt, load);
    } finally {
      if (load == null && attempt.step != Attempt.Step.DONE) {
        searches.filler().abandon(attempts);
      }
    }
  }

  private void refresh(Address<K> address, Loader<K, V> loader) {
    Slot<V> slot = parts.level1().open(address);
    Known<V> known = slot.known();
    boolean due = known == null || known.isDue(parts.announcements().upto(), parts.ticker().now());
    Attempt<K, V> attempt = due ? searches.tryLead(address, slot) : null;
    if (attempt == null) {
      return;
    }
    attempt.refreshes = true;
    attempt.current = known;
    try {
      load(address.key(), run(attempt, searches.deadline()), loader);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException counted) {
      // The next reader who needs a load meets the failure.
    }
  }
}
