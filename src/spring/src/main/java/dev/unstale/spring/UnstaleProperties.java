package dev.unstale.spring;

import dev.unstale.client.CacheBuilder;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The starter's settings.
 *
 * @param enabled Whether Unstale is the cache manager.
 * @param redisUrl The Redis that the relay feeds. Taken from spring.data.redis.* if not set.
 * @param sslBundle Name of the SSL bundle for a rediss URL.
 * @param dataSource Name of the DataSource bean whose database holds the outbox. Defaults to the
 *     primary one.
 * @param target The relay's target.
 * @param keyPrefix The relay's key-prefix.
 * @param maxStaleness No read returns a value that was replaced longer ago than this.
 * @param timeout How long to wait for Redis before calling the method.
 * @param defaults Settings for every cache.
 * @param caches Settings for single caches, by name.
 */
@ConfigurationProperties(prefix = "unstale", ignoreUnknownFields = false)
public record UnstaleProperties(
    @DefaultValue("true") boolean enabled,
    @Nullable String redisUrl,
    @Nullable String sslBundle,
    @Nullable String dataSource,
    @DefaultValue("default") String target,
    @DefaultValue("") String keyPrefix,
    @DefaultValue("10s") Duration maxStaleness,
    @DefaultValue("250ms") Duration timeout,
    @DefaultValue Settings defaults,
    @DefaultValue Map<String, Settings> caches) {

  private static final long DEFAULT_LOCAL_MAX_ENTRIES = 10_000;

  /** A cache's own value of a setting, or else that for every cache. */
  <T> Optional<T> of(String cache, Function<Settings, @Nullable T> setting) {
    return Optional.ofNullable(caches.get(cache))
        .map(setting)
        .or(() -> Optional.ofNullable(setting.apply(defaults)));
  }

  /** Overrides what is set here, and leaves the rest. */
  void applyTo(CacheBuilder<?, Entry> cache, String name) {
    of(name, Settings::ttl).ifPresent(cache::ttl);
    of(name, Settings::absentTtl).ifPresent(cache::absentTtl);
    of(name, Settings::localTtl).ifPresent(cache::l1Ttl);
    of(name, Settings::refreshAfter).ifPresent(cache::refreshAfter);
    of(name, Settings::maxWait).ifPresent(cache::maxWait);
    of(name, Settings::leaseTime).ifPresent(cache::leaseTime);
    of(name, Settings::maxConcurrentLoads).ifPresent(cache::maxConcurrentLoads);
    of(name, Settings::schemaVersion).ifPresent(cache::schemaVersion);
    long places = of(name, Settings::localMaxEntries).orElse(DEFAULT_LOCAL_MAX_ENTRIES);
    if (places > 0) {
      cache.l1MaxWeight(places, Entry::weight);
    } else {
      cache.l1MaxEntries(places);
    }
  }

  /** Leaves out the URL, which may hold a password. */
  @Override
  public String toString() {
    return "UnstaleProperties[target=" + target + "]";
  }

  /**
   * The settings of a cache.
   *
   * @param ttl How long a value lives in Redis. Defaults to spring.cache.redis.time-to-live, or 10
   *     minutes.
   * @param absentTtl How long null or an empty Optional is cached. Defaults to 10 seconds; 0 is
   *     never.
   * @param localTtl How long a value lives in the process. Defaults to 1 minute, or half of a
   *     shorter ttl.
   * @param localMaxEntries How many entries the process keeps, where a large one counts once for
   *     each 2 KB. Defaults to 10,000; 0 is none.
   * @param refreshAfter Age at which one caller reloads a value while the others are served. Off by
   *     default.
   * @param maxWait How long a call waits for another's load, or for its turn to load. Defaults to 3
   *     seconds.
   * @param leaseTime How long a load may take and still be cached. Defaults to 30 seconds.
   * @param maxConcurrentLoads How many loads may run at once. Defaults to 32.
   * @param schemaVersion Raise this when values change their meaning but not their type.
   * @param nestedHits Whether another cached method may be given a hit, and keep it for its own ttl
   *     even if it was just evicted. For values that do not come from the database. Off by default.
   */
  public record Settings(
      @Nullable Duration ttl,
      @Nullable Duration absentTtl,
      @Nullable Duration localTtl,
      @Nullable Long localMaxEntries,
      @Nullable Duration refreshAfter,
      @Nullable Duration maxWait,
      @Nullable Duration leaseTime,
      @Nullable Integer maxConcurrentLoads,
      @Nullable Integer schemaVersion,
      @Nullable Boolean nestedHits) {}
}
