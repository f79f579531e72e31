package dev.unstale.bench.client;

import dev.unstale.testkit.Ports;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Setup;
import org.springframework.cache.Cache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.RedisSerializer;

/** Spring Data Redis's cache on Lettuce, as Boot sets it up, called with no proxy. It has no L1. */
final class SpringInstance implements Instance {
  private final Setup setup;
  private final LettuceConnectionFactory connections;
  private final Cache cache;

  SpringInstance(Setup setup, boolean locking) {
    this.setup = setup;
    connections = new LettuceConnectionFactory(Ports.HOST, setup.redisPort());
    connections.start();
    // Left to itself it writes and evicts in the background, and returns before Redis has.
    RedisCacheWriter writer =
        RedisCacheWriter.create(
            connections,
            options -> (locking ? options.enableLocking() : options).immediateWrites());
    RedisCacheConfiguration settings =
        RedisCacheConfiguration.defaultCacheConfig()
            .entryTtl(TTL)
            .serializeValuesWith(SerializationPair.fromSerializer(RedisSerializer.string()));
    cache =
        Objects.requireNonNull(
            RedisCacheManager.builder(writer)
                .cacheDefaults(settings)
                .build()
                .getCache(setup.name()));
  }

  @Override
  public @Nullable String get(Long key) {
    return cache.get(key, () -> setup.loader().apply(key));
  }

  @Override
  public void evict(Long key) {
    cache.evict(key);
  }

  @Override
  public void close() {
    connections.destroy();
  }
}
