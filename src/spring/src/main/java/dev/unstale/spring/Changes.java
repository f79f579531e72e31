package dev.unstale.spring;

import dev.unstale.client.UnstaleCache;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keys of one cache to evict, in bounded memory: past a limit, the whole cache stands for them. */
final class Changes {
  private static final int MAX_KEYS = 100_000;

  private final UnstaleCache<String, ?> cache;
  private final Set<String> keys = new HashSet<>();
  private boolean all;

  Changes(UnstaleCache<String, ?> cache) {
    this.cache = cache;
  }

  /** A null key is every key. */
  Changes add(@Nullable String key) {
    if (key == null || all || (keys.add(key) && keys.size() > MAX_KEYS)) {
      all = true;
      keys.clear();
    }
    return this;
  }

  boolean contains(String key) {
    return all || keys.contains(key);
  }

  void write(Connection connection) throws SQLException {
    if (all) {
      cache.clear(connection);
    } else {
      cache.evictAll(connection, keys);
    }
  }

  void evictNow() {
    if (all) {
      cache.clearNow();
    } else {
      cache.evictAllNow(keys);
    }
  }
}
