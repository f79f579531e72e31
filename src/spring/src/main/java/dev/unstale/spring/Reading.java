package dev.unstale.spring;

import dev.unstale.client.Fill;
import dev.unstale.client.Lookup;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A cache as one {@code @Cacheable} of one call sees it: a miss takes the lease, a put fills. */
final class Reading extends SpringCache {
  private final Call call;
  private final @Nullable Signature signature;
  private final @Nullable ValueType type;
  private @Nullable Miss miss;

  private record Miss(Key key, Fill<Entry> fill) {}

  /** With no signature, a value is cached as its own class. */
  Reading(Region region, Call call, @Nullable Signature signature) {
    super(region);
    this.call = call;
    this.signature = signature;
    this.type = signature == null ? null : signature.valueType(region);
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    Key spelled = Key.of(key);
    for (int looks = 0; looks < 2; looks++) {
      Lookup<Entry> lookup = region.client.lookup(spelled.text());
      if (lookup instanceof Fill<Entry> fill) {
        hold(new Miss(spelled, fill));
        return null;
      }
      ValueWrapper hit = region.read((Lookup.Hit<Entry>) lookup, spelled, type);
      if (hit != null && (signature == null || signature.canReturn(hit.get()))) {
        return signature == null ? hit : signature.wrap(hit);
      }
      region.discard(spelled);
    }
    return null;
  }

  @Override
  @SuppressWarnings("unchecked") // As in every Spring cache, the caller vouches for T.
  public <T> @Nullable T get(Object key, Callable<T> loader) {
    ValueWrapper hit = get(key);
    if (hit != null) {
      return (T) hit.get();
    }
    T value;
    try {
      value = loader.call();
    } catch (Exception e) {
      throw new ValueRetrievalException(key, loader, e);
    }
    put(key, value);
    return value;
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
    ValueWrapper hit = get(key);
    if (hit != null) {
      return CompletableFuture.completedFuture((T) hit.get());
    }
    return loader
        .get()
        .thenApply(
            value -> {
              put(key, value);
              return value;
            });
  }

  /** Uses the key as it was at the miss, since the method may have changed the object. */
  @Override
  public void put(Object key, @Nullable Object result) {
    if (miss == null) {
      return;
    }
    Object value = signature == null ? result : signature.unwrap(result);
    try (Fill<Entry> fill = miss.fill()) {
      Obstacle obstacle = call.obstacle();
      if (obstacle == null) {
        region.fill(fill, miss.key(), value, type);
      } else {
        region.skip(obstacle);
      }
    }
  }

  private void hold(Miss found) {
    Obstacle obstacle = call.hold(found.fill());
    if (obstacle == null) {
      miss = found;
    } else {
      // Nobody should wait for a load whose result they will not get.
      found.fill().close();
      region.skip(obstacle);
    }
  }
}
