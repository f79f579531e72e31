package dev.unstale.spring;

import dev.unstale.client.Fill;
import dev.unstale.client.Lookup;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A cache as one {@code @Cacheable} of one call sees it: a miss takes the lease, a put fills. */
final class Reading extends SpringCache {
  private final Call call;
  private final @Nullable Signature signature;
  private final @Nullable ValueType type;

  /** What becomes of the method's value, after a miss. */
  private @Nullable Consumer<@Nullable Object> store;

  /** With no signature, a value is cached as its own class. */
  Reading(Region region, Call call, @Nullable Signature signature) {
    super(region);
    this.call = call;
    this.signature = signature;
    this.type = signature == null ? null : signature.valueType(region);
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    // Spelled now, since the method may change the object.
    Key spelled = Key.of(key);
    InnerResults earlier = region.enclosingLoad();
    if (earlier != null) {
      ValueWrapper hit = read(earlier.find(region, spelled), spelled);
      if (hit == null) {
        region.bypass(Obstacle.NESTED);
        store = value -> region.pack(spelled, value, type, e -> earlier.keep(region, spelled, e));
      }
      return hit;
    }
    if (Commit.withEvictions() != null) {
      ValueWrapper hit = read(region.peek(spelled), spelled);
      if (hit == null) {
        region.bypass(Obstacle.WRITTEN);
      }
      return hit;
    }
    return lookUp(spelled);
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

  @Override
  public void put(Object key, @Nullable Object result) {
    if (store != null) {
      store.accept(signature == null ? result : signature.unwrap(result));
    }
  }

  private @Nullable ValueWrapper lookUp(Key key) {
    for (int looks = 0; looks < 2; looks++) {
      Lookup<Entry> lookup = region.client.lookup(key.text());
      if (lookup instanceof Fill<Entry> fill) {
        call.hold(fill);
        store = value -> fill(fill, key, value);
        return null;
      }
      ValueWrapper hit = read((Lookup.Hit<Entry>) lookup, key);
      if (hit != null) {
        return hit;
      }
      region.discard(key);
    }
    return null;
  }

  private @Nullable ValueWrapper read(Lookup.@Nullable Hit<Entry> found, Key key) {
    ValueWrapper hit = region.read(found, key, type);
    if (hit == null || signature == null) {
      return hit;
    }
    return signature.canReturn(hit.get()) ? signature.wrap(hit) : null;
  }

  private void fill(Fill<Entry> fill, Key key, @Nullable Object value) {
    try (fill) {
      Obstacle obstacle = call.obstacle();
      if (obstacle != null) {
        region.skip(obstacle);
        return;
      }
      region.pack(
          key,
          value,
          type,
          entry -> {
            fill.complete(entry.orElse(null));
            region.puts.increment();
          });
    }
  }
}
