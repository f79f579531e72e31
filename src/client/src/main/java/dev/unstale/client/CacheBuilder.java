package dev.unstale.client;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one cache. The key type is fixed by the first lambda that names it, as in {@code
 * tags((Long id) -> ...)}, or else by the variable that receives the cache.
 */
public final class CacheBuilder<K, V> {

  private static final Duration DEFAULT_L1_TTL = Duration.ofMinutes(1);
  private static final Duration DEFAULT_ABSENT_TTL = Duration.ofSeconds(10);

  private final Shared shared;
  private final String name;
  private final Codec<V> codec;
  private String separator = ":";
  private Function<? super K, String> keyFormat = KeySpace::plainText;
  private @Nullable Predicate<? super K> keyCheck;
  private @Nullable Function<? super K, ? extends Collection<String>> tags;
  private @Nullable BloomFilter guard;
  private boolean pushed;
  private int schemaVersion;
  private Duration ttl = Duration.ofMinutes(10);
  private @Nullable Duration absentTtl;
  private @Nullable Duration l1Ttl;
  private long l1Capacity = 10_000;
  private @Nullable ToIntFunction<? super V> weigher;
  private Duration refreshAfter = Duration.ZERO;
  private Duration staleIfError = Duration.ZERO;
  private Duration maxWait = Duration.ofSeconds(3);
  private Duration leaseTime = Duration.ofSeconds(30);
  private int maxConcurrentLoads = 32;
  private @Nullable ToLongFunction<? super V> versionOf;
  private double sampleFraction;

  CacheBuilder(Shared shared, String name, Codec<V> codec) {
    Checks.that(!name.isEmpty(), "A cache's name must not be empty.");
    this.shared = shared;
    this.name = name;
    this.codec = Objects.requireNonNull(codec);
  }

  /** How long a value lives in Redis, less up to 10% of jitter. The default is 10 minutes. */
  public CacheBuilder<K, V> ttl(Duration ttl) {
    this.ttl = Checks.positive("ttl", ttl);
    return this;
  }

  /**
   * How long "no such value" is cached: at most {@code ttl}, and 10 s by default. Zero is never.
   */
  public CacheBuilder<K, V> absentTtl(Duration absentTtl) {
    this.absentTtl = Checks.zeroOrPositive("absentTtl", absentTtl);
    return this;
  }

  /** How long a value lives in the process. The default is 1 minute, or half of a shorter ttl. */
  public CacheBuilder<K, V> l1Ttl(Duration l1Ttl) {
    this.l1Ttl = Checks.positive("l1Ttl", l1Ttl);
    return this;
  }

  /** How many entries the process keeps. The default is 10,000, and zero turns L1 off. */
  public CacheBuilder<K, V> l1MaxEntries(long entries) {
    Checks.that(entries >= 0, "l1MaxEntries must not be negative, but is " + entries);
    this.l1Capacity = entries;
    this.weigher = null;
    return this;
  }

  /** Bounds L1 by the sum of its values' weights instead. Every entry weighs at least 1. */
  public CacheBuilder<K, V> l1MaxWeight(long weight, ToIntFunction<? super V> weigher) {
    Checks.that(weight > 0, "l1MaxWeight must be positive, not " + weight);
    this.l1Capacity = weight;
    this.weigher = Objects.requireNonNull(weigher);
    return this;
  }

  /**
   * Once a value is this old, a read starts one refresh among all processes, and is not held up.
   */
  public CacheBuilder<K, V> refreshAfter(Duration age) {
    this.refreshAfter = Checks.zeroOrPositive("refreshAfter", age);
    return this;
  }

  /**
   * When a load fails or is turned away, serves the last value that this process saw, <b>even an
   * evicted one</b>, if it was known to be good at most this long ago. Off by default.
   */
  public CacheBuilder<K, V> staleIfError(Duration limit) {
    this.staleIfError = Checks.zeroOrPositive("staleIfError", limit);
    return this;
  }

  /** How long a read waits for another reader's load, or for the bulkhead. The default is 3 s. */
  public CacheBuilder<K, V> maxWait(Duration maxWait) {
    this.maxWait = Checks.positive("maxWait", maxWait);
    return this;
  }

  /** How long a load may take and still be cached. The default is 30 s. */
  public CacheBuilder<K, V> leaseTime(Duration leaseTime) {
    this.leaseTime = Checks.positive("leaseTime", leaseTime);
    return this;
  }

  /** The bulkhead: how many calls of this cache's loaders may run at once. The default is 32. */
  public CacheBuilder<K, V> maxConcurrentLoads(int loads) {
    Checks.that(loads > 0, "maxConcurrentLoads must be positive, not " + loads);
    this.maxConcurrentLoads = loads;
    return this;
  }

  /** Raise this when the values' form changes. Two releases then share keys, but no values. */
  public CacheBuilder<K, V> schemaVersion(int version) {
    Checks.that(version >= 0, "schemaVersion must not be negative, but is " + version);
    this.schemaVersion = version;
    return this;
  }

  /** Only {@code put} rows write this cache's values to Redis. A miss loads into L1 alone. */
  public CacheBuilder<K, V> pushed() {
    this.pushed = true;
    return this;
  }

  /** Caches no value below the version of the key's last eviction, as a lagging replica gives. */
  public CacheBuilder<K, V> versioned(ToLongFunction<? super V> versionOf) {
    this.versionOf = Objects.requireNonNull(versionOf);
    return this;
  }

  /** Compares this fraction of hits with the loader, for {@link CacheStats#staleReads}. */
  public CacheBuilder<K, V> sample(double fraction) {
    Checks.that(fraction >= 0 && fraction <= 1, "sample must be from 0 to 1, not " + fraction);
    this.sampleFraction = fraction;
    return this;
  }

  /** What stands between the cache's name and a key. The default is {@code ":"}. */
  public CacheBuilder<K, V> keySeparator(String separator) {
    Checks.that(!separator.isEmpty(), "keySeparator must not be empty.");
    this.separator = separator;
    return this;
  }

  /**
   * Spells a key, from nothing but the key, which must be immutable. Needed unless keys are
   * strings, numbers, booleans, enums, UUIDs or dates.
   */
  public <T extends K> CacheBuilder<T, V> keyFormat(Function<T, String> format) {
    CacheBuilder<T, V> self = narrowed();
    self.keyFormat = Objects.requireNonNull(format);
    return self;
  }

  /** A key that fails this test has no value, and costs no I/O. */
  public <T extends K> CacheBuilder<T, V> keyCheck(Predicate<T> isPossible) {
    CacheBuilder<T, V> self = narrowed();
    self.keyCheck = Objects.requireNonNull(isPossible);
    return self;
  }

  /**
   * A key that this filter denies has no value, and reaches neither L2 nor the loader. A key's item
   * is its spelling without the cache's name: {@code 42} for {@code product:42}.
   */
  public CacheBuilder<K, V> guardedBy(BloomFilter filter) {
    this.guard = Objects.requireNonNull(filter);
    return this;
  }

  /** Gives each key up to 64 tags, always the same ones. Evicting a tag evicts all that have it. */
  public <T extends K> CacheBuilder<T, V> tags(Function<T, ? extends Collection<String>> tagsOf) {
    CacheBuilder<T, V> self = narrowed();
    self.tags = Objects.requireNonNull(tagsOf);
    return self;
  }

  /** Builds a cache on a loader, which also runs on background threads. Build it once. */
  public <T extends K> UnstaleCache<T, V> build(Loader<T, V> loader) {
    return create(Objects.requireNonNull(loader), null);
  }

  /** The same, with a loader for the misses of {@code getAll} and {@code warmUp}. */
  public <T extends K> UnstaleCache<T, V> build(Loader<T, V> loader, BulkLoader<T, V> bulkLoader) {
    return create(Objects.requireNonNull(loader), Objects.requireNonNull(bulkLoader));
  }

  /** Builds a cache whose reads bring their own loader. A refresh then falls to one reader. */
  public <T extends K> UnstaleCache<T, V> build() {
    Checks.that(sampleFraction == 0, "sample needs a loader. Pass one to build.");
    return create(null, null);
  }

  private <T extends K> UnstaleCache<T, V> create(
      @Nullable Loader<T, V> loader, @Nullable BulkLoader<T, V> bulkLoader) {
    Checks.that(
        !pushed || (tags == null && schemaVersion == 0),
        "A pushed value is bare bytes, so it has no tags or schemaVersion. Use another cache name.");
    Checks.that(l1Ttl == null || l1Ttl.compareTo(ttl) <= 0, "l1Ttl must not exceed ttl.");
    Checks.that(refreshAfter.compareTo(ttl) < 0, "refreshAfter must be shorter than ttl.");
    Policy<V> policy =
        new Policy<>(
            name,
            codec,
            pushed,
            schemaVersion,
            ttl,
            shorter(Objects.requireNonNullElse(absentTtl, DEFAULT_ABSENT_TTL), ttl),
            Objects.requireNonNullElse(l1Ttl, shorter(DEFAULT_L1_TTL, ttl.dividedBy(2))),
            l1Capacity,
            weigher,
            refreshAfter,
            staleIfError,
            maxWait,
            leaseTime,
            maxConcurrentLoads,
            versionOf,
            sampleFraction);
    return new UnstaleCache<>(
        shared,
        policy,
        new KeySpace<T>(name, separator, shared.keys(), keyFormat, tags),
        new UnstaleCache.Functions<>(loader, bulkLoader, keyCheck, guard()));
  }

  private <T extends K> @Nullable UnaryOperator<List<T>> guard() {
    BloomFilter filter = guard;
    Function<? super K, String> itemOf = keyFormat;
    return filter == null ? null : keys -> filter.retainPossible(keys, itemOf);
  }

  @SuppressWarnings("unchecked") // The builder only consumes keys.
  private <T extends K> CacheBuilder<T, V> narrowed() {
    return (CacheBuilder<T, V>) this;
  }

  private static Duration shorter(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }
}
