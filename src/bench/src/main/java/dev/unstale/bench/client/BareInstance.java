package dev.unstale.bench.client;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.unstale.testkit.Ports;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Setup;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;

/** Plain cache-aside, which is the floor: Caffeine with expiry, over GET and SET. */
final class BareInstance implements Instance {
  private final Setup setup;
  private final RedisClient redis;
  private final Function<Long, String> fetch = this::fetch;
  private final Cache<Long, String> local =
      Caffeine.newBuilder().maximumSize(L1_ENTRIES).expireAfterWrite(TTL).build();

  BareInstance(Setup setup) {
    this.setup = setup;
    redis = RedisClient.create(Ports.HOST, setup.redisPort());
  }

  @Override
  public @Nullable String get(Long key) {
    return setup.l1() ? local.get(key, fetch) : fetch(key);
  }

  @Override
  public void evict(Long key) {
    redis.del(setup.name() + ":" + key);
    local.invalidate(key);
  }

  @Override
  public void close() {
    redis.close();
  }

  private String fetch(Long key) {
    String name = setup.name() + ":" + key;
    String value = redis.get(name);
    if (value == null) {
      value = setup.loader().apply(key);
      redis.set(name, value, SetParams.setParams().px(TTL.toMillis()));
    }
    return value;
  }
}
