package dev.unstale.client;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One cache: values in the process (L1) and in Redis (L2) that follow the database. It is
 * thread-safe. Readers share the values in L1, so values should be immutable.
 *
 * <p>A read never fails because of Redis. It throws what the loader throws, a checked exception
 * inside a {@link LoadException}, or {@link OverloadedException}.
 */
public final class UnstaleCache<K, V> {

  /** The functions that a cache was built with, each of which may be missing. */
  record Functions<K, V>(
      @Nullable Loader<K, V> loader,
      @Nullable BulkLoader<K, V> bulkLoader,
      @Nullable Predicate<? super K> keyCheck,
      @Nullable UnaryOperator<List<K>> guard) {}

  @FunctionalInterface
  private interface Wait<T> {
    T get() throws InterruptedException;
  }

  private final Shared shared;
  private final Parts<V> parts;
  private final KeySpace<K> keys;
  private final Functions<K, V> functions;
  private final Searches<V> searches;
  private final Reader<K, V> reader;
  private final BulkReader<K, V> bulkReader;
  private final Writer<K, V> writer;

  UnstaleCache(Shared shared, Policy<V> policy, KeySpace<K> keys, Functions<K, V> functions) {
    this.shared = shared;
    this.parts = Parts.wire(policy, keys, shared);
    this.keys = keys;
    this.functions = functions;
    this.searches = new Searches<>(parts);
    this.reader = new Reader<>(parts, keys, searches, shared, functions.loader());
    this.bulkReader =
        new BulkReader<>(
            parts, keys, searches, reader, key -> loader().load(key), functions.bulkLoader());
    this.writer = new Writer<>(policy, keys, shared);
  }

  /** The name that this cache was built with. */
  public String name() {
    return parts.policy().name();
  }

  /** The key's value, loaded on a miss; empty if it has none. */
  public Optional<V> get(K key) {
    return get(key, loader());
  }

  /** The same with a loader for this call alone. It runs on this thread or not at all. */
  public Optional<V> get(K key, Loader<K, V> loader) {
    Known<V> known = reader.quickHit(key);
    return known != null ? known.value() : read(key, loader);
  }

  /**
   * The values of those keys that have one, in the order of the keys. For each 1,000 keys, hits
   * take one round trip to Redis and misses one call of the bulk loader.
   */
  public Map<K, V> getAll(Collection<? extends K> keys) {
    Map<K, V> values = new LinkedHashMap<>();
    readAll(keys).forEach((key, value) -> value.ifPresent(found -> values.put(key, found)));
    return values;
  }

  /** Asks the loader, through the bulkhead, and neither reads nor changes the cache. */
  public Optional<V> getFresh(K key) {
    return isPossible(key) ? waiting(() -> reader.loadFresh(key, loader())) : Optional.empty();
  }

  /** Reads these keys into the cache, at most {@code keysPerSecond} of them a second. */
  public void warmUp(Collection<? extends K> keys, int keysPerSecond) throws InterruptedException {
    Checks.that(keysPerSecond > 0, "keysPerSecond must be positive, not " + keysPerSecond);
    long due = parts.ticker().now();
    for (List<K> page :
        pages(
            List.copyOf(new LinkedHashSet<K>(keys)),
            Math.max(1, Math.min(keysPerSecond / 10, BulkReader.PAGE_KEYS)))) {
      TimeUnit.NANOSECONDS.sleep(due - parts.ticker().now());
      due = parts.ticker().now() + TimeUnit.SECONDS.toNanos(page.size()) / keysPerSecond;
      readAll(page);
    }
  }

  /**
   * The first half of {@link #get}, for frameworks that call the loader themselves. It waits for
   * other readers' loads and for the bulkhead as {@code get} does.
   *
   * @return a hit, or a {@link Fill} that the caller must complete or close
   */
  public Lookup<V> lookup(K key) {
    Known<V> known = reader.quickHit(key);
    if (known != null) {
      return new Lookup.Hit<>(known.value());
    }
    return mayExist(key) ? waiting(() -> reader.lookup(key)) : new Lookup.Hit<>(Optional.empty());
  }

  /** What either level holds, or empty on a miss. It takes no lease, and waits for no load. */
  public Optional<Lookup.Hit<V>> peek(K key) {
    return isPossible(key)
        ? waiting(() -> Optional.ofNullable(searches.peek(keys.address(key), parts.counters())))
        : Optional.of(new Lookup.Hit<>(Optional.empty()));
  }

  /** Evicts a key everywhere once the connection's transaction commits. */
  public void evict(Connection connection, K key) throws SQLException {
    writer.evict(connection, List.of(key));
  }

  /** The same, and keeps values of a lower version out: see {@link CacheBuilder#versioned}. */
  public void evict(Connection connection, K key, long version) throws SQLException {
    writer.evict(connection, key, version);
  }

  /** Evicts these keys once the connection's transaction commits, with one statement. */
  public void evictAll(Connection connection, Collection<? extends K> keys) throws SQLException {
    writer.evict(connection, keys);
  }

  /**
   * Has the relay write a value to Redis once the connection's transaction commits, unless it has
   * seen a higher version of the key.
   *
   * @throws IllegalStateException unless the cache is {@link CacheBuilder#pushed}
   */
  public void put(Connection connection, K key, V value, long version) throws SQLException {
    writer.put(connection, key, value, version);
  }

  /** Evicts every key of this cache once the connection's transaction commits. */
  public void clear(Connection connection) throws SQLException {
    writer.clear(connection);
  }

  /**
   * Evicts a key from Redis and from this process at once, for frameworks that see a commit. It is
   * best effort, reaches no other process's L1, and so never replaces {@link #evict}.
   */
  public void evictNow(K key) {
    writer.evictNow(List.of(key));
  }

  /** The same for several keys, with one round trip for each 1,000. */
  public void evictAllNow(Collection<? extends K> keys) {
    writer.evictNow(keys);
  }

  /** Does to every key of this cache what {@link #evictNow} does to one. */
  public void clearNow() {
    writer.clearNow();
  }

  /** What this cache has done so far. */
  public CacheStats stats() {
    return parts.counters().snapshot(parts.level1().size(), shared.status());
  }

  private Optional<V> read(K key, Loader<K, V> loader) {
    return mayExist(key)
        ? waiting(() -> reader.load(key, reader.lookup(key), loader))
        : Optional.empty();
  }

  private Map<K, Optional<V>> readAll(Collection<? extends K> keys) {
    loader(); // Without one, fail at once and not on the first miss.
    Map<K, Optional<V>> values = new LinkedHashMap<>();
    List<K> rest = new ArrayList<>();
    for (K key : keys) {
      if (!values.containsKey(key)) {
        Known<V> known = reader.quickHit(key);
        values.put(key, known == null ? Optional.empty() : known.value());
        if (known == null && isPossible(key)) {
          rest.add(key);
        }
      }
    }
    for (List<K> page : pages(rest, BulkReader.PAGE_KEYS)) {
      values.putAll(waiting(() -> bulkReader.read(guarded(page))));
    }
    return values;
  }

  /** Every read that L1 does not answer asks here first. A refusal is never cached. */
  private boolean isPossible(K key) {
    if (functions.keyCheck() == null || functions.keyCheck().test(key)) {
      return true;
    }
    parts.counters().impossibleKeys.increment();
    return false;
  }

  private boolean mayExist(K key) {
    return isPossible(key) && !guarded(List.of(key)).isEmpty();
  }

  /** A filter's "absent" is never cached either: no eviction would end it. */
  private List<K> guarded(List<K> wanted) {
    if (functions.guard() == null || parts.nesting().isInLoader()) {
      return wanted;
    }
    List<K> possible = functions.guard().apply(wanted);
    parts.counters().impossibleKeys.add(wanted.size() - possible.size());
    return possible;
  }

  private Loader<K, V> loader() {
    if (functions.loader() == null) {
      throw new IllegalStateException(
          "Cache \"" + name() + "\" was built with no loader. Call get(key, loader) or lookup.");
    }
    return functions.loader();
  }

  private <T> T waiting(Wait<T> wait) {
    try {
      return wait.get();
    } catch (InterruptedException e) {
      throw LoadException.unchecked(name(), e);
    }
  }

  private List<List<K>> pages(List<K> distinct, int size) {
    List<List<K>> pages = new ArrayList<>();
    for (int from = 0; from < distinct.size(); from += size) {
      pages.add(distinct.subList(from, Math.min(from + size, distinct.size())));
    }
    return pages;
  }
}
