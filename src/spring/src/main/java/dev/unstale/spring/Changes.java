package dev.unstale.spring;

import dev.unstale.client.UnstaleCache;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keys to evict, in bounded memory: past a limit, their whole cache stands for them. */
final class Changes {
  private static final int MAX_KEYS_PER_CACHE = 10_000;

  private final Map<UnstaleCache<String, ?>, Set<String>> keys = new HashMap<>();
  private final Set<UnstaleCache<String, ?>> cleared = new HashSet<>();

  /** A null key is every key. */
  void add(UnstaleCache<String, ?> cache, @Nullable String key) {
    if (key == null || keys.getOrDefault(cache, Set.of()).size() >= MAX_KEYS_PER_CACHE) {
      cleared.add(cache);
      keys.remove(cache);
    } else if (!cleared.contains(cache)) {
      keys.computeIfAbsent(cache, first -> new HashSet<>()).add(key);
    }
  }

  void addAll(Changes others) {
    others.cleared.forEach(cache -> add(cache, null));
    others.keys.forEach((cache, some) -> some.forEach(key -> add(cache, key)));
  }

  boolean isEmpty() {
    return keys.isEmpty() && cleared.isEmpty();
  }

  void write(Connection connection) throws SQLException {
    for (UnstaleCache<String, ?> cache : cleared) {
      cache.clear(connection);
    }
    for (Map.Entry<UnstaleCache<String, ?>, Set<String>> some : keys.entrySet()) {
      some.getKey().evictAll(connection, some.getValue());
    }
  }

  void evictNow() {
    cleared.forEach(UnstaleCache::clearNow);
    keys.forEach(UnstaleCache::evictAllNow);
  }
}
