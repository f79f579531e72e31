package dev.unstale.client;

import org.jspecify.annotations.Nullable;

/**
 * What one round trip saw of a key.
 *
 * @param bytes the data key's; null if it is missing or holds no string
 * @param tagTokens joined by commas; null if a tag has none
 * @param fence the highest version that the relay has seen, or {@link #NO_FENCE}
 * @param upto the local time up to which the primaries of the key and all its tags vouch for them
 * @param swept whether a sweep that covers the key or a tag is under way
 * @param writeRefused whether Redis refused the lease, as it does when it is full
 * @param clock that of the data key's primary
 */
record Sighting(
    byte @Nullable [] bytes,
    @Nullable String tagTokens,
    long fence,
    long upto,
    boolean swept,
    boolean writeRefused,
    RedisClock clock) {

  static final long NO_FENCE = -1;
}
