package dev.unstale.client;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The read path of many keys, which share round trips, waits and calls of the loader. */
final class BulkReader<K, V> {

  static final int PAGE_KEYS = 1_000;

  /** For more keys, leases that mostly go unused cost more than a second trip for the misses. */
  private static final int MAX_OFFERED_LEASES = 100;

  /** Keys that load one by one are stored in groups: a whole page could outlast its leases. */
  private static final int ONE_BY_ONE_KEYS = 16;

  private final Parts<V> parts;
  private final KeySpace<K> keys;
  private final Searches<V> searches;
  private final Reader<K, V> reader;
  private final BulkLoader<K, V> loader;
  private final int keysPerLoad;

  BulkReader(
      Parts<V> parts,
      KeySpace<K> keys,
      Searches<V> searches,
      Reader<K, V> reader,
      Loader<K, V> loader,
      @Nullable BulkLoader<K, V> bulkLoader) {
    this.parts = parts;
    this.keys = keys;
    this.searches = searches;
    this.reader = reader;
    this.loader = bulkLoader == null ? oneByOne(loader) : bulkLoader;
    this.keysPerLoad = bulkLoader == null ? ONE_BY_ONE_KEYS : PAGE_KEYS;
  }

  /**
   * Reads at most {@link #PAGE_KEYS} distinct keys. As for one key, a flight that is abandoned or
   * hangs gets one successor; but all keys wait together, so twice at most in all.
   */
  Map<K, Optional<V>> read(List<K> page) throws InterruptedException {
    Map<K, Optional<V>> values = new HashMap<>();
    List<K> rest = page;
    Map<K, Flight<V>> awaited = Map.of();
    for (int waits = 0; !rest.isEmpty(); waits++) {
      Round round = new Round(values, awaited, waits == 2);
      round.lead(rest);
      awaited = round.joined;
      parts.counters().waits.add(waits == 0 ? awaited.size() : 0);
      // Only now, with no flight of its own open, may this thread wait for those of others.
      rest = round.await();
    }
    return values;
  }

  /** One search for the keys that nobody else is searching for, and one wait for the others. */
  private final class Round {
    private final Map<K, Optional<V>> values;
    private final Map<K, Flight<V>> awaitedBefore;
    private final boolean alone;
    private final List<Attempt<K, V>> attempts = new ArrayList<>();
    private final Map<K, Flight<V>> joined = new LinkedHashMap<>();

    Round(Map<K, Optional<V>> values, Map<K, Flight<V>> awaitedBefore, boolean alone) {
      this.values = values;
      this.awaitedBefore = awaitedBefore;
      this.alone = alone;
    }

    void lead(List<K> wanted) throws InterruptedException {
      boolean confined = searches.isConfined();
      try {
        for (K key : wanted) {
          Address<K> address = keys.address(key);
          if (confined && searches.mayRead(address)) {
            attempts.add(searches.readOnly(address));
          } else if (confined || alone) {
            attempts.add(searches.uncached(address, !confined));
          } else {
            board(address);
          }
        }
        run(attempts);
      } finally {
        searches.filler().abandon(attempts);
        attempts.forEach(reader::count);
      }
      attempts.forEach(attempt -> values.put(attempt.address.key(), attempt.result()));
    }

    /** Returns the keys whose flights gave no answer in time. */
    List<K> await() throws InterruptedException {
      long deadline = System.nanoTime() + parts.policy().maxWait().toNanos();
      List<K> rest = new ArrayList<>();
      for (Map.Entry<K, Flight<V>> each : joined.entrySet()) {
        K key = each.getKey();
        Flight<V> flight = each.getValue();
        // It cannot wait for itself, as when it holds an open Fill for the key.
        Duration left =
            Duration.ofNanos(flight.isLedByThisThread() ? 0 : deadline - System.nanoTime());
        Supplier<Optional<V>> outcome = flight.await(left) ? flight.outcome() : null;
        if (outcome == null) {
          rest.add(key);
        } else {
          parts.counters().misses.increment();
          values.put(key, outcome.get());
        }
      }
      return rest;
    }

    private void board(Address<K> address) {
      Flight<V> mine = new Flight<>();
      Flight<V> flight = null;
      while (flight == null) {
        long upto = parts.announcements().upto();
        Slot<V> slot = parts.level1().open(address);
        Known<V> known = slot.known();
        if (known != null && searches.isUsable(known, upto)) {
          values.put(address.key(), serve(address, slot, known, upto));
          return;
        }
        flight = slot.board(mine, known);
        if (mine.equals(flight)) {
          attempts.add(searches.attempt(address, slot, mine));
        } else if (flight != null
            && flight.equals(awaitedBefore.get(address.key()))
            && flight.second()) {
          attempts.add(searches.second(address, slot, flight));
        } else if (flight != null) {
          joined.put(address.key(), flight);
        }
      }
    }
  }

  private Optional<V> serve(Address<K> address, Slot<V> slot, Known<V> known, long upto) {
    reader.hit(parts.counters().l1Hits, address.key(), known);
    if (searches.takeRefreshTurn(slot, known, upto)) {
      reader.refreshIfDue(address, known);
    }
    return known.value();
  }

  private void run(List<Attempt<K, V>> attempts) throws InterruptedException {
    attempts.forEach(attempt -> attempt.offersLease = attempts.size() <= MAX_OFFERED_LEASES);
    long deadline = searches.deadline();
    while (true) {
      searches.finder().advance(attempts, deadline);
      List<Attempt<K, V>> ready =
          attempts.stream().filter(attempt -> attempt.step == Attempt.Step.LOAD).toList();
      if (ready.isEmpty()) {
        return;
      }
      List<Attempt<K, V>> group = ready.subList(0, Math.min(ready.size(), keysPerLoad));
      Filler<V>.Load load = searches.filler().admit(group);
      if (load != null) {
        load(load, group.stream().map(attempt -> attempt.address.key()).toList());
      }
      RuntimeException failure = group.get(0).failure;
      if (failure != null) {
        searches.filler().fail(ready.subList(group.size(), ready.size()), failure, false);
      }
    }
  }

  private void load(Filler<V>.Load load, List<K> missing) throws InterruptedException {
    try {
      Map<K, V> loaded = load.call(() -> loader.loadAll(new LinkedHashSet<>(missing)));
      load.complete(missing.stream().map(key -> Optional.ofNullable(loaded.get(key))).toList());
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      RuntimeException failure = LoadException.unchecked(parts.policy().name(), e);
      if (!load.fail(failure)) {
        throw failure;
      }
    } finally {
      load.abandon();
    }
  }

  private static <K, V> BulkLoader<K, V> oneByOne(Loader<K, V> loader) {
    return keys -> {
      Map<K, V> values = new HashMap<>();
      for (K key : keys) {
        V value = loader.load(key);
        if (value != null) {
          values.put(key, value);
        }
      }
      return values;
    };
  }
}
