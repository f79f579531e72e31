package dev.unstale.bench.client;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Setup;
import org.redisson.Redisson;
import org.redisson.api.RMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.MapLoader;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.api.options.MapOptions;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/**
 * Redisson's local cached map at its fastest: unbounded, and keyed by object. A reconnect clears
 * it.
 */
final class RedissonInstance implements Instance {
  private final RedissonClient redisson;
  private final RMap<Long, String> map;

  RedissonInstance(Setup setup) {
    Config config = new Config();
    config.useSingleServer().setAddress(setup.redisUrl());
    redisson = Redisson.create(config);
    MapLoader<Long, String> loader =
        new MapLoader<>() {
          @Override
          public String load(Long key) {
            return setup.loader().apply(key);
          }

          @Override
          public Iterable<Long> loadAllKeys() {
            return List.of();
          }
        };
    map =
        setup.l1()
            ? redisson.getLocalCachedMap(
                LocalCachedMapOptions.<Long, String>name(setup.name())
                    .timeToLive(TTL)
                    .useObjectAsCacheKey(true)
                    .reconnectionStrategy(LocalCachedMapOptions.ReconnectionStrategy.CLEAR)
                    .codec(StringCodec.INSTANCE)
                    .loader(loader))
            : redisson.getMap(
                MapOptions.<Long, String>name(setup.name())
                    .codec(StringCodec.INSTANCE)
                    .loader(loader));
  }

  @Override
  public @Nullable String get(Long key) {
    return map.get(key);
  }

  @Override
  public void evict(Long key) {
    map.fastRemove(key);
  }

  @Override
  public void close() {
    redisson.shutdown(0, 1, TimeUnit.SECONDS);
  }
}
