package dev.unstale.spring;

import dev.unstale.client.CacheBuilder;
import dev.unstale.client.Unstale;
import dev.unstale.client.UnstaleCache;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** The application's caches, each of which is built when it is first named. */
final class UnstaleCacheManager implements CacheManager {
  private static final int MAX_CACHES = 10_000;

  private final Unstale unstale;
  private final Evictions evictions;
  private final UnstaleProperties properties;
  private final SpringCacheSettings springSettings;
  private final ValueCodecs codecs;
  private final Map<String, SpringCache> caches = new ConcurrentHashMap<>();
  private final List<Consumer<Region>> observers = new ArrayList<>();

  UnstaleCacheManager(
      Unstale unstale,
      Evictions evictions,
      UnstaleProperties properties,
      SpringCacheSettings springSettings,
      ValueCodecs codecs) {
    this.unstale = unstale;
    this.evictions = evictions;
    this.properties = properties;
    this.springSettings = springSettings;
    this.codecs = codecs;
    // Built now, so that a bad setting stops start-up and not a call.
    build("defaults");
    springSettings.cacheNames().forEach(this::create);
    properties.caches().keySet().forEach(this::create);
  }

  @Override
  public Cache getCache(String name) {
    SpringCache cache = caches.get(name);
    return cache != null ? cache : create(name);
  }

  @Override
  public Collection<String> getCacheNames() {
    return Set.copyOf(caches.keySet());
  }

  /** Shows an observer every cache, now and to come. */
  synchronized void observe(Consumer<Region> observer) {
    observers.add(observer);
    caches.values().forEach(cache -> observer.accept(cache.region));
  }

  private synchronized SpringCache create(String name) {
    SpringCache cache = caches.get(name);
    if (cache == null) {
      if (caches.size() >= MAX_CACHES) {
        throw new IllegalStateException(
            "There are "
                + MAX_CACHES
                + " caches already. Put what varies in the key, not the name.");
      }
      boolean nestedHits =
          properties.of(name, UnstaleProperties.Settings::nestedHits).orElse(false);
      Region region = new Region(name, build(name), evictions, codecs, nestedHits);
      cache = new SpringCache(region);
      caches.put(name, cache);
      observers.forEach(observer -> observer.accept(region));
    }
    return cache;
  }

  private UnstaleCache<String, Entry> build(String name) {
    try {
      CacheBuilder<Object, Entry> cache = springSettings.describe(unstale, name);
      properties.applyTo(cache, name);
      return cache.build();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The settings of \"" + name + "\" under unstale.* are wrong: " + e.getMessage(), e);
    }
  }
}
