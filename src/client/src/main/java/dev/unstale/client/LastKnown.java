package dev.unstale.client;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Values that may no longer be served, kept only where {@code staleIfError} asks for them. */
final class LastKnown<V> {

  private record Stale<V>(Optional<V> value, long asOf) {}

  private static final long CAPACITY_WITHOUT_L1 = 10_000;

  private final long limit;
  private final Announcements announcements;
  private final Cache<String, Stale<V>> values;

  LastKnown(Policy<V> policy, Announcements announcements) {
    this.limit = policy.staleIfError().toNanos();
    this.announcements = announcements;
    long capacity = policy.l1Capacity() > 0 ? policy.l1Capacity() : CAPACITY_WITHOUT_L1;
    ToIntFunction<? super V> weigher = policy.weigher() == null ? value -> 1 : policy.weigher();
    this.values =
        Caffeine.newBuilder()
            .expireAfterWrite(policy.staleIfError())
            .maximumWeight(capacity)
            .weigher(
                (String name, Stale<V> stale) ->
                    Math.max(1, stale.value().map(weigher::applyAsInt).orElse(1)))
            .build();
  }

  boolean isOn() {
    return limit > 0;
  }

  void remember(String name, @Nullable Known<V> known) {
    if (isOn() && known != null) {
      remember(name, known.value(), known.goodAsOf(announcements.upto()));
    }
  }

  void remember(String name, Optional<V> value, long asOf) {
    if (isOn()) {
      values.asMap().merge(name, new Stale<>(value, asOf), (a, b) -> a.asOf() > b.asOf() ? a : b);
    }
  }

  Lookup.@Nullable Hit<V> recall(String name, long now) {
    Stale<V> stale = isOn() ? values.getIfPresent(name) : null;
    return stale == null || now - stale.asOf() > limit ? null : new Lookup.Hit<>(stale.value());
  }
}
