package dev.unstale.client;

import java.time.Duration;
import java.util.Optional;

/** Decides for one cache how long what it learns may be served. */
final class Freshness<V> {

  /**
   * How far a primary's {@code upto} may trail the stream's. Further behind, it may be a deposed
   * primary that has missed evictions which the stream announced, and will not announce again.
   */
  private static final long MAX_TRAIL_NANOS = Duration.ofMillis(500).toNanos();

  private static final long MAX_REFRESH_PAUSE_NANOS = Duration.ofMillis(250).toNanos();

  private final Policy<V> policy;
  private final long maxStaleness;

  Freshness(Policy<V> policy, Duration maxStaleness) {
    this.policy = policy;
    this.maxStaleness = maxStaleness.toNanos();
  }

  boolean isUsable(Known<V> known, long upto, long now) {
    return now < known.expiresAt() && isFresh(known.goodAsOf(upto), now);
  }

  boolean isFresh(long asOf, long now) {
    return now - asOf <= maxStaleness;
  }

  /** How long one attempt at a refresh keeps readers from starting another. */
  long refreshPause() {
    return Math.min(maxStaleness / 20, MAX_REFRESH_PAUSE_NANOS);
  }

  /** What a loader that was called at {@code startedAt} returned. */
  Known<V> loaded(String name, Optional<V> value, long startedAt, long now) {
    return known(name, value, startedAt, startedAt, now, now);
  }

  /**
   * What Redis held. Redis may have just gone back in time, so only a pass of the relay that began
   * after this read can vouch for it.
   */
  Known<V> read(String name, Optional<V> value, long asOf, long bornAt, long uptoBefore, long now) {
    long vouchedFrom = asOf >= uptoBefore - MAX_TRAIL_NANOS ? now : Long.MAX_VALUE;
    return known(name, value, asOf, vouchedFrom, bornAt, now);
  }

  private Known<V> known(
      String name, Optional<V> value, long asOf, long vouchedFrom, long bornAt, long now) {
    long expiresAt =
        Math.min(
            now + Policy.jittered(policy.l1Ttl().toNanos()),
            bornAt + policy.ttlOf(value).toNanos());
    long refreshAt =
        policy.refreshAfter().isZero()
            ? expiresAt
            : Math.min(expiresAt, bornAt + policy.refreshAfter().toNanos());
    return new Known<>(value, asOf, vouchedFrom, patience(name), refreshAt, expiresAt);
  }

  /** From 50% to 90% of maxStaleness, so that a stalled relay does not expire all keys at once. */
  private long patience(String name) {
    int spread = (name.hashCode() * 0x9E3779B9) >>> 22;
    return maxStaleness / 2 + maxStaleness / 2560 * spread;
  }
}
