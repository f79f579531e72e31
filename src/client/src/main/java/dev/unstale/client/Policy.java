package dev.unstale.client;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The checked settings of one cache; {@link CacheBuilder} explains each. Zero turns one off. */
record Policy<V>(
    String name,
    Codec<V> codec,
    boolean pushed,
    int schemaVersion,
    Duration ttl,
    Duration absentTtl,
    Duration l1Ttl,
    long l1Capacity,
    @Nullable ToIntFunction<? super V> weigher,
    Duration refreshAfter,
    Duration staleIfError,
    Duration maxWait,
    Duration leaseTime,
    int maxConcurrentLoads,
    @Nullable ToLongFunction<? super V> versionOf,
    double sampleFraction) {

  Duration ttlOf(Optional<V> value) {
    return value.isPresent() ? ttl : absentTtl;
  }

  /** Up to a tenth shorter, so that entries which were made together do not expire together. */
  static long jittered(long time) {
    return time - ThreadLocalRandom.current().nextLong(time / 10 + 1);
  }
}
