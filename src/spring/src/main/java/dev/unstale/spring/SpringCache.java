package dev.unstale.spring;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * A cache as code gets it from the {@link CacheManager}. With no method to declare a type, it reads
 * values of those types that this process has used the cache for.
 */
sealed class SpringCache implements Cache permits Reading, Writing {
  final Region region;

  SpringCache(Region region) {
    this.region = region;
  }

  @Override
  public String getName() {
    return region.name;
  }

  @Override
  public Object getNativeCache() {
    return region.client;
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    Key spelled = Key.of(key);
    return region.enclosingLoad() != null ? null : region.read(region.peek(spelled), spelled, null);
  }

  @Override
  @SuppressWarnings("unchecked") // Checked, if the caller gave a type.
  public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
    if (type != null) {
      region.type(ResolvableType.forClass(type));
    }
    ValueWrapper hit = get(key);
    Object value = hit == null ? null : hit.get();
    if (value != null && type != null && !ClassUtils.isAssignableValue(type, value)) {
      throw new IllegalStateException("The cached value is not a " + type.getName());
    }
    return (T) value;
  }

  @Override
  public <T> @Nullable T get(Object key, Callable<T> loader) {
    try (Call call = Call.begin()) {
      return new Reading(region, call, null).get(key, () -> call.run(loader::call));
    }
  }

  /** Answers at once, so that a miss runs the method on the caller's thread. */
  @Override
  public @Nullable CompletableFuture<?> retrieve(Object key) {
    ValueWrapper hit = get(key);
    return hit == null ? null : CompletableFuture.completedFuture(hit);
  }

  @Override
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
    try (Call call = Call.begin()) {
      return call.endsWith(
          new Reading(region, call, null).retrieve(key, () -> call.run(loader::get)));
    }
  }

  /** Evicts: with no lease and no version, this value could overwrite a newer one. */
  @Override
  public void put(Object key, @Nullable Object value) {
    evict(key);
  }

  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    throw new UnsupportedOperationException(
        "Unstale stores only what it has seen loaded. Call get(key, valueLoader).");
  }

  @Override
  public void evict(Object key) {
    region.evict(Key.of(key).text());
  }

  @Override
  public void clear() {
    region.evict(null);
  }
}
