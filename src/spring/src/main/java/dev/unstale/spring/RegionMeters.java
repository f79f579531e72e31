package dev.unstale.spring;

import dev.unstale.client.CacheStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.cache.CacheMeterBinder;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The meters of one cache, with the tags that Boot gives those of other caches. */
final class RegionMeters extends CacheMeterBinder<Region> {
  private final Region region;

  RegionMeters(Region region) {
    super(region, region.name, Tags.of("name", region.name, "cache.manager", "unstale"));
    this.region = region;
  }

  @Override
  protected Long size() {
    return stats().l1Size();
  }

  @Override
  protected long hitCount() {
    CacheStats stats = stats();
    return stats.l1Hits() + stats.l2Hits() - region.mismatches.sum();
  }

  @Override
  protected Long missCount() {
    return stats().misses() + region.bypasses.sum();
  }

  /** Micrometer means entries that made room for others, which are not counted. */
  @Override
  protected @Nullable Long evictionCount() {
    return null;
  }

  @Override
  protected long putCount() {
    return region.puts.sum();
  }

  @Override
  protected void bindImplementationSpecificMetrics(MeterRegistry registry) {
    count(registry, "cache.removals", region.removals::sum);
    count(registry, "unstale.cache.hits", () -> stats().l1Hits(), "level", "l1");
    count(registry, "unstale.cache.hits", () -> stats().l2Hits(), "level", "l2");
    count(registry, "unstale.cache.waits", () -> stats().waits());
    count(registry, "unstale.cache.rejections", () -> stats().rejections());
    count(registry, "unstale.cache.refused.fills", () -> stats().refusedFills());
    count(registry, "unstale.cache.errors", () -> stats().redisErrors(), "cause", "redis");
    LongSupplier unreadable = () -> stats().codecErrors() + region.mismatches.sum();
    count(registry, "unstale.cache.errors", unreadable, "cause", "decoding");
    for (Obstacle obstacle : Obstacle.values()) {
      String reason = obstacle.name().toLowerCase(Locale.ROOT);
      count(registry, "unstale.cache.uncached", () -> region.skipped(obstacle), "reason", reason);
    }
    FunctionTimer.builder(
            "unstale.cache.loads",
            region.client,
            cache -> cache.stats().loads(),
            cache -> (double) cache.stats().loadTime().toNanos(),
            TimeUnit.NANOSECONDS)
        .tags(getTagsWithCacheName())
        .register(registry);
  }

  private void count(MeterRegistry registry, String name, LongSupplier count, String... tags) {
    FunctionCounter.builder(name, region, held -> (double) count.getAsLong())
        .tags(getTagsWithCacheName())
        .tags(tags)
        .register(registry);
  }

  private CacheStats stats() {
    return region.client.stats();
  }
}
