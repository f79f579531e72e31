package dev.unstale.spring;

import dev.unstale.client.CacheBuilder;
import dev.unstale.client.Unstale;
import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;

/** Those of Boot's {@code spring.cache.*} settings that carry over from Spring Data Redis. */
record SpringCacheSettings(@DefaultValue List<String> cacheNames, @DefaultValue Redis redis) {

  record Redis(
      @DefaultValue("0") Duration timeToLive,
      @DefaultValue("true") boolean cacheNullValues,
      @DefaultValue("") String keyPrefix,
      @DefaultValue("true") boolean useKeyPrefix) {}

  static SpringCacheSettings of(Environment environment) {
    SpringCacheSettings settings =
        Binder.get(environment).bindOrCreate("spring.cache", SpringCacheSettings.class);
    if (!settings.redis.useKeyPrefix) {
      throw new IllegalStateException(
          "Unstale's keys start with their cache's name. Remove spring.cache.redis.use-key-prefix.");
    }
    return settings;
  }

  /** A cache whose keys are spelled as Spring Data Redis spells them. */
  CacheBuilder<Object, Entry> describe(Unstale unstale, String name) {
    CacheBuilder<Object, Entry> cache =
        unstale.cache(redis.keyPrefix + name, Entry.CODEC).keySeparator("::");
    if (redis.timeToLive.compareTo(Duration.ZERO) > 0) {
      cache.ttl(redis.timeToLive);
    }
    return redis.cacheNullValues ? cache : cache.absentTtl(Duration.ZERO);
  }
}
