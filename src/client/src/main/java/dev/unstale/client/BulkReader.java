package dev.unstale.client;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The read path of many keys, which share round trips and calls of the loader. */
final class BulkReader<K, V> {

  static final int PAGE_KEYS = 1_000;

  private final Parts<V> parts;
  private final KeySpace<K> keys;
  private final Searches<V> searches;
  private final Reader<K, V> reader;

  BulkReader(Parts<V> parts, KeySpace<K> keys, Searches<V> searches, Reader<K, V> reader) {
    this.parts = parts;
    this.keys = keys;
    this.searches = searches;
    this.reader = reader;
  }

  static <K, V> BulkLoader<K, V> oneByOne(Loader<K, V> loader) {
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

  /** Reads at most {@link #PAGE_KEYS} distinct keys. */
  Map<K, Optional<V>> read(List<K> page, BulkLoader<K, V> loader) throws InterruptedException {
    Map<K, Optional<V>> values = new HashMap<>();
    List<Attempt<K, V>> attempts = new ArrayList<>();
    List<K> elsewhere = new ArrayList<>();
    boolean writing = parts.ownWrites().isWriting();
    try {
      for (K key : page) {
        Address<K> address = keys.address(key);
        Known<V> known = writing ? null : inLevel1(address);
        Attempt<K, V> attempt = known == null ? start(address, writing) : null;
        if (known != null) {
          values.put(key, known.value());
        } else if (attempt != null) {
          attempts.add(attempt);
        } else {
          elsewhere.add(key);
        }
      }
      run(attempts, loader);
    } finally {
      searches.filler().abandon(attempts);
      attempts.forEach(reader::count);
    }
    for (Attempt<K, V> attempt : attempts) {
      values.put(attempt.address.key(), attempt.result());
    }
    // Only now, with no flight of its own open, may this thread wait for those of others.
    for (K key : elsewhere) {
      values.put(key, reader.load(key, reader.lookup(key), k -> loader.loadAll(Set.of(k)).get(k)));
    }
    return values;
  }

  private @Nullable Known<V> inLevel1(Address<K> address) {
    long upto = parts.announcements().upto();
    Slot<V> slot = parts.level1().open(address);
    Known<V> known = slot.known();
    if (known == null || !searches.isUsable(known, upto)) {
      return null;
    }
    reader.hit(parts.counters().l1Hits, address.key(), known);
    if (searches.takeRefreshTurn(slot, known, upto)) {
      reader.refreshIfDue(address, known);
    }
    return known;
  }

  private @Nullable Attempt<K, V> start(Address<K> address, boolean writing) {
    if (!writing) {
      return searches.tryLead(address, parts.level1().open(address));
    }
    return parts.ownWrites().hasChanged(address)
        ? searches.uncached(address, false)
        : searches.readOnly(address);
  }

  private void run(List<Attempt<K, V>> attempts, BulkLoader<K, V> loader)
      throws InterruptedException {
    long deadline = searches.deadline();
    while (true) {
      searches.finder().advance(attempts, deadline);
      List<Attempt<K, V>> ready =
          attempts.stream().filter(attempt -> attempt.step == Attempt.Step.LOAD).toList();
      if (ready.isEmpty()) {
        return;
      }
      Filler<V>.Load load = searches.filler().admit(ready);
      if (load != null) {
        load(load, ready.stream().map(attempt -> attempt.address.key()).toList(), loader);
      }
    }
  }

  private void load(Filler<V>.Load load, List<K> missing, BulkLoader<K, V> loader)
      throws InterruptedException {
    try {
      Map<K, V> loaded = loader.loadAll(new LinkedHashSet<>(missing));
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
}
