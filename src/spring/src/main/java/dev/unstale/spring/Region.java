package dev.unstale.spring;

import static java.util.Objects.requireNonNull;

import dev.unstale.client.Lookup;
import dev.unstale.client.UnstaleCache;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.cache.Cache;
import org.springframework.cache.support.SimpleValueWrapper;
import org.springframework.core.ResolvableType;

/** One named cache: the client's cache of entries, and the types that they are read as. */
final class Region {
  private static final Logger LOG = LoggerFactory.getLogger(Region.class);

  final String name;
  final UnstaleCache<String, Entry> client;
  final Evictions evictions;
  final LongAdder puts = new LongAdder();
  final LongAdder removals = new LongAdder();

  /** What the client took for hits, but were of another type or key, or did not decode. */
  final LongAdder mismatches = new LongAdder();

  /** Misses that the client did not see. */
  final LongAdder bypasses = new LongAdder();

  private final boolean nestedHits;
  private final Map<Obstacle, AtomicLong> skipped = new EnumMap<>(Obstacle.class);
  private final ValueCodecs codecs;
  private final Map<ResolvableType, ValueType> types = new ConcurrentHashMap<>();
  private final Map<String, ValueType> typesByDigest = new ConcurrentHashMap<>();

  Region(
      String name,
      UnstaleCache<String, Entry> client,
      Evictions evictions,
      ValueCodecs codecs,
      boolean nestedHits) {
    this.nestedHits = nestedHits;
    this.name = name;
    this.client = client;
    this.evictions = evictions;
    this.codecs = codecs;
    for (Obstacle obstacle : Obstacle.values()) {
      skipped.put(obstacle, new AtomicLong());
    }
  }

  /** Takes note of a type that the application uses this cache for. */
  ValueType type(ResolvableType declared) {
    ValueType type = types.get(declared);
    if (type == null) {
      type = new ValueType(declared, codecs);
      typesByDigest.put(type.digest, type);
      types.put(declared, type);
    }
    return type;
  }

  /** The load on this thread that must take no hit from this cache, if there is one. */
  @Nullable InnerResults enclosingLoad() {
    return nestedHits ? null : Call.enclosingLoad();
  }

  /** What either level holds, unless the thread's own transaction has evicted it. */
  Lookup.@Nullable Hit<Entry> peek(Key key) {
    Commit commit = Commit.withEvictions();
    return commit != null && commit.evicts(this, key.text())
        ? null
        : client.peek(key.text()).orElse(null);
  }

  /** The value of a hit, or null unless it is this key's, and of this type or else a known one. */
  Cache.@Nullable ValueWrapper read(
      Lookup.@Nullable Hit<Entry> hit, Key key, @Nullable ValueType wanted) {
    if (hit == null) {
      return null;
    }
    Entry entry = hit.value().orElse(null);
    if (entry == null) {
      return key.isAmbiguous() ? null : new SimpleValueWrapper(null);
    }
    ValueType type = wanted != null ? wanted : typesByDigest.get(entry.typeDigest());
    Object value = type == null ? null : entry.read(type, key);
    return value == null ? null : new SimpleValueWrapper(value);
  }

  /** Makes way for a fill where {@link #read} found nothing of use. */
  void discard(Key key) {
    mismatches.increment();
    client.evictNow(key.text());
  }

  /** Hands on a value as it is stored, if it can be. */
  void pack(
      Key key, @Nullable Object value, @Nullable ValueType declared, Consumer<Optional<Entry>> to) {
    if (value != null) {
      ValueType type = declared != null ? declared : type(ResolvableType.forInstance(value));
      Entry entry = type.pack(key, value);
      if (entry == null) {
        skip(Obstacle.VALUE);
      } else {
        to.accept(Optional.of(entry));
      }
    } else if (!key.isAmbiguous()) {
      // "No value" is stored bare, and another key with the same text would take it for its own.
      to.accept(Optional.empty());
    }
  }

  /** Counts a call that runs its method without having asked for the lease. */
  void bypass(Obstacle obstacle) {
    bypasses.increment();
    skip(obstacle);
  }

  /** Counts a result that is not cached, and explains the first of each kind. */
  void skip(Obstacle obstacle) {
    if (requireNonNull(skipped.get(obstacle)).getAndIncrement() == 0) {
      LOG.atLevel(obstacle == Obstacle.VALUE ? Level.WARN : Level.INFO)
          .log("Cache \"{}\" did not keep a result: {}.", name, obstacle.explanation);
    }
  }

  long skipped(Obstacle obstacle) {
    return requireNonNull(skipped.get(obstacle)).get();
  }

  /** Evicts a key, or all if it is null. True if that now depends on the caller's transaction. */
  boolean evict(@Nullable String key) {
    removals.increment();
    Call.sawChange();
    return evictions.evict(this, key);
  }

  Changes changes() {
    return new Changes(client);
  }
}
