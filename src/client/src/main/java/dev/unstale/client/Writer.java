package dev.unstale.client;

import dev.unstale.protocol.RedisKeys;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** The write path of one cache: an outbox row, and a note of it for this process's own reads. */
final class Writer<K, V> {

  private final Policy<V> policy;
  private final KeySpace<K> keys;
  private final RedisKeys redisKeys;
  private final OwnWrites ownWrites;
  private final Change wholeCache;

  Writer(Policy<V> policy, KeySpace<K> keys, Shared shared) {
    this.policy = policy;
    this.keys = keys;
    this.redisKeys = shared.keys();
    this.ownWrites = shared.ownWrites();
    this.wholeCache = new Change(keys.ownTag(), !policy.pushed());
  }

  void evict(Connection connection, Collection<? extends K> evicted) throws SQLException {
    List<String> cacheKeys = evicted.stream().map(keys::cacheKey).distinct().toList();
    Outbox.evict(connection, cacheKeys);
    wrote(connection, cacheKeys);
  }

  void evict(Connection connection, K key, long version) throws SQLException {
    String cacheKey = keys.cacheKey(key);
    Outbox.evict(connection, cacheKey, version);
    wrote(connection, List.of(cacheKey));
  }

  void put(Connection connection, K key, V value, long version) throws SQLException {
    if (!policy.pushed()) {
      throw new IllegalStateException(
          "Cache \"%s\" is filled by its loader. Call evict, or build it with pushed()."
              .formatted(policy.name()));
    }
    String cacheKey = keys.cacheKey(key);
    byte[] bytes = policy.codec().encode(Objects.requireNonNull(value, "A value must not be null"));
    Outbox.put(connection, cacheKey, bytes, version, policy.ttl());
    wrote(connection, List.of(cacheKey));
  }

  /** Pushed values record no tag, so they must be swept. */
  void clear(Connection connection) throws SQLException {
    if (policy.pushed()) {
      Outbox.evictPrefix(connection, keys.cachePrefix());
    } else {
      Outbox.evict(connection, List.of(keys.ownTag()));
    }
    ownWrites.wrote(connection, List.of(wholeCache), wholeCache);
  }

  void evictNow(Collection<? extends K> evicted) {
    ownWrites.evict(evicted.stream().map(keys::cacheKey).map(this::change).toList());
  }

  void clearNow() {
    ownWrites.evict(List.of(wholeCache));
  }

  private void wrote(Connection connection, List<String> cacheKeys) throws SQLException {
    // The stand-in for too many keys deletes nothing: other processes need not lose the cache.
    Change standIn = new Change(keys.ownTag(), false);
    ownWrites.wrote(connection, cacheKeys.stream().map(this::change).toList(), standIn);
  }

  private Change change(String cacheKey) {
    return new Change(redisKeys.data(cacheKey), !policy.pushed());
  }
}
