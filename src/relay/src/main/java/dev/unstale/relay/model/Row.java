package dev.unstale.relay.model;

import org.jspecify.annotations.Nullable;

/**
 * One outbox row.
 *
 * @param value a put's value, or null if it is too large to write; a Bloom filter's item
 * @param attempts how often Redis has refused this key already
 * @param failingSince when it first did, as PostgreSQL spells the time
 */
@SuppressWarnings("ArrayRecordComponent") // Values are large, and are only passed on.
public record Row(
    long id,
    Op op,
    String cacheKey,
    long version,
    byte @Nullable [] value,
    long ttlMillis,
    boolean again,
    long ageMicros,
    int attempts,
    @Nullable String failingSince) {

  public static final long NO_VERSION = -1;
  public static final long NO_TTL = -1;

  /** A plain eviction. */
  public static Row evict(String cacheKey) {
    return bare(Op.EVICT, cacheKey);
  }

  static Row bare(Op op, String cacheKey) {
    return new Row(0, op, cacheKey, NO_VERSION, null, NO_TTL, true, 0, 0, null);
  }

  public boolean isVersioned() {
    return version != NO_VERSION;
  }
}
