package dev.unstale.client;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import dev.unstale.protocol.RedisKeys;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One cache's entries in the process. Reads find a slot by the caller's key, so that a hit builds
 * no string; evictions find it by its name in Redis, or by a tag.
 */
final class Level1<V> {

  private final String redisPrefix;
  private final String ownTag;
  private final boolean enabled;
  private final Cache<Object, Slot<V>> byKey;
  private final ConcurrentMap<String, Slot<V>> byName = new ConcurrentHashMap<>();
  private final ConcurrentMap<String, Set<Slot<V>>> byTag = new ConcurrentHashMap<>();
  private final LastKnown<V> lastKnown;

  Level1(Policy<V> policy, KeySpace<?> keys, LastKnown<V> lastKnown) {
    this.redisPrefix = keys.redisPrefix();
    this.ownTag = keys.ownTag();
    this.enabled = policy.l1Capacity() > 0;
    this.lastKnown = lastKnown;
    // Caffeine is given no expiry, since a read checks the time anyway.
    Caffeine<Object, Slot<V>> builder =
        Caffeine.newBuilder()
            .evictionListener(
                (@Nullable Object key, @Nullable Slot<V> slot, RemovalCause cause) ->
                    unlist(Objects.requireNonNull(slot)));
    ToIntFunction<? super V> weigher = policy.weigher();
    this.byKey =
        weigher == null
            ? builder.maximumSize(policy.l1Capacity()).build()
            : builder
                .maximumWeight(policy.l1Capacity())
                .weigher((Object key, Slot<V> slot) -> weigh(slot, weigher))
                .build();
  }

  @Nullable Known<V> find(Object key) {
    Slot<V> slot = byKey.getIfPresent(key);
    return slot == null ? null : slot.known();
  }

  /** The key's slot. Every eviction that arrives after this call closes it. */
  Slot<V> open(Address<?> address) {
    Slot<V> slot = byName.get(address.name());
    if (slot != null && !slot.isClosed()) {
      return slot;
    }
    Slot<V> opened = new Slot<>(address);
    // Tags first: another thread may start a search as soon as the name is listed.
    for (String tag : otherTags(opened)) {
      byTag.compute(tag, (name, slots) -> with(slots, opened));
    }
    slot = byName.merge(address.name(), opened, (old, fresh) -> old.isClosed() ? fresh : old);
    if (!slot.equals(opened) || opened.isClosed()) {
      unlist(opened);
    }
    return slot;
  }

  /** Ends a flight. With no result, the slot stays only if it still holds an earlier one. */
  void land(Slot<V> slot, Flight<V> flight, @Nullable Known<V> result) {
    if (!slot.land(flight, enabled ? result : null)) {
      return;
    }
    if (slot.isClosed()) {
      close(slot);
    } else if (result != null) {
      Slot<V> displaced = byKey.asMap().put(slot.address.key(), slot);
      if (displaced != null && !displaced.equals(slot)) {
        unlist(displaced);
      }
      if (slot.isClosed()) {
        close(slot);
      }
    }
  }

  /** Takes note that a key in Redis, of any cache or tag, has changed. */
  void evict(String redisKey) {
    if (redisKey.startsWith(redisPrefix)) {
      Slot<V> slot = byName.get(redisKey);
      if (slot != null) {
        close(slot);
      }
    }
    if (redisKey.equals(ownTag)) {
      byName.values().forEach(this::close);
    } else if (redisKey.startsWith(RedisKeys.TAGS)) {
      byTag.getOrDefault(redisKey, Set.of()).forEach(this::close);
    }
  }

  /** Visits every entry, but only if a prefix could cover a key of this cache or a tag. */
  void evictUnder(List<String> prefixes) {
    List<String> near =
        prefixes.stream()
            .filter(each -> overlap(each, redisPrefix) || overlap(each, RedisKeys.TAGS))
            .toList();
    if (near.isEmpty()) {
      return;
    }
    for (Slot<V> slot : byName.values()) {
      if (slot.address.isUnder(near)) {
        close(slot);
      }
    }
  }

  void close(Slot<V> slot) {
    unlist(slot);
    byKey.asMap().remove(slot.address.key(), slot);
  }

  long size() {
    byKey.cleanUp();
    return byKey.estimatedSize();
  }

  private void unlist(Slot<V> slot) {
    lastKnown.remember(slot.address.name(), slot.close());
    byName.remove(slot.address.name(), slot);
    for (String tag : otherTags(slot)) {
      byTag.computeIfPresent(
          tag, (name, slots) -> slots.remove(slot) && slots.isEmpty() ? null : slots);
    }
  }

  private Set<Slot<V>> with(@Nullable Set<Slot<V>> slots, Slot<V> slot) {
    Set<Slot<V>> all = slots == null ? ConcurrentHashMap.newKeySet(1) : slots;
    all.add(slot);
    return all;
  }

  private static boolean overlap(String one, String other) {
    return one.startsWith(other) || other.startsWith(one);
  }

  private static List<String> otherTags(Slot<?> slot) {
    return slot.address.tags().subList(1, slot.address.tags().size());
  }

  /** At least 1, since Caffeine never evicts an entry that weighs nothing. */
  private static <V> int weigh(Slot<V> slot, ToIntFunction<? super V> weigher) {
    Known<V> known = slot.known();
    return known == null ? 1 : Math.max(1, known.value().map(weigher::applyAsInt).orElse(1));
  }
}
