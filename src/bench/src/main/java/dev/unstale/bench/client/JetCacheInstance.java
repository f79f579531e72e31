package dev.unstale.bench.client;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.SimpleCacheManager;
import com.alicp.jetcache.anno.CacheConsts;
import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.redis.RedisCacheBuilder;
import com.alicp.jetcache.support.Fastjson2KeyConvertor;
import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import com.alicp.jetcache.template.CacheBuilderTemplate;
import com.alicp.jetcache.template.QuickConfig;
import dev.unstale.testkit.Ports;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Setup;
import redis.clients.jedis.RedisClient;

/** JetCache on Caffeine and Jedis, with Kryo, broadcasts and penetration protection. */
final class JetCacheInstance implements Instance {
  private final RedisClient redis;
  private final SimpleCacheManager caches = new SimpleCacheManager();
  private final Cache<Long, String> cache;

  JetCacheInstance(Setup setup) {
    redis = RedisClient.create(Ports.HOST, setup.redisPort());
    var local = CaffeineCacheBuilder.createCaffeineCacheBuilder();
    var remote =
        RedisCacheBuilder.createRedisCacheBuilder()
            .jedis(redis)
            .keyConvertor(Fastjson2KeyConvertor.INSTANCE)
            .valueEncoder(Kryo5ValueEncoder.INSTANCE)
            .valueDecoder(Kryo5ValueDecoder.INSTANCE)
            .broadcastChannel(setup.name());
    caches.setCacheBuilderTemplate(
        new CacheBuilderTemplate(
            false,
            Map.of(CacheConsts.DEFAULT_AREA, local),
            Map.of(CacheConsts.DEFAULT_AREA, remote)));
    cache =
        caches.getOrCreateCache(
            QuickConfig.newBuilder(setup.name())
                .cacheType(setup.l1() ? CacheType.BOTH : CacheType.REMOTE)
                .expire(TTL)
                .localLimit(L1_ENTRIES)
                .syncLocal(setup.l1())
                .penetrationProtect(true)
                .<Long, String>loader(setup.loader()::apply)
                .build());
  }

  @Override
  public @Nullable String get(Long key) {
    return cache.get(key);
  }

  @Override
  public void evict(Long key) {
    cache.remove(key);
  }

  @Override
  public void close() {
    caches.close();
    redis.close();
  }
}
