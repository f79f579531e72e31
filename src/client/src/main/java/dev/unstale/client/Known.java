package dev.unstale.client;

import java.util.Optional;

/**
 * A value, or the lack of one, and the local times that decide whether it may be served.
 *
 * @param asOf nothing that committed before this time has replaced the value
 * @param vouchedFrom the stream's {@code upto} speaks for the value once it has passed this time
 * @param patience how old the value may grow before a read refreshes it
 * @param refreshAt from when a read refreshes it in any case; no later than {@code expiresAt}
 */
record Known<V>(
    Optional<V> value, long asOf, long vouchedFrom, long patience, long refreshAt, long expiresAt) {

  /** The one rule of freshness. {@code upto} must have been read before this value was found. */
  long goodAsOf(long upto) {
    return upto >= vouchedFrom ? upto : asOf;
  }

  boolean isDue(long upto, long now) {
    return now >= refreshAt || now - goodAsOf(upto) >= patience;
  }
}
