package dev.unstale.spring;

import dev.unstale.client.Lookup;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What cached methods have returned inside one load, so that it runs each once for a key.
 *
 * <p>They take nothing from their caches. One commit may evict an outer key and an inner one, and
 * the relay need not reach both at once. A hit from between the two would go into a value whose
 * eviction has come and gone, and stay for its whole TTL.
 */
final class InnerResults {
  private static final long MAX_WEIGHT = 10_000;

  /** A transaction may see what its neighbours do not. */
  private record Name(Region region, Key key, @Nullable Commit transaction) {}

  private final Thread thread = Thread.currentThread();
  private final Map<Name, Lookup.Hit<Entry>> results = new HashMap<>();
  private long weight;

  Lookup.@Nullable Hit<Entry> find(Region region, Key key) {
    return results.get(new Name(region, key, Commit.ahead()));
  }

  void keep(Region region, Key key, Optional<Entry> result) {
    if (thread.equals(Thread.currentThread()) && weight < MAX_WEIGHT) {
      weight += result.map(Entry::weight).orElse(1);
      results.put(new Name(region, key, Commit.ahead()), new Lookup.Hit<>(result));
    }
  }

  void clear() {
    results.clear();
    weight = 0;
  }
}
