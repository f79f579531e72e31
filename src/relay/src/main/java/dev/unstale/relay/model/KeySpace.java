package dev.unstale.relay.model;

import dev.unstale.protocol.RedisKeys;
import java.util.List;

/** The part of Redis that one target's rows may touch. No allowed prefixes means all of it. */
public record KeySpace(RedisKeys keys, List<String> allowedPrefixes) {

  /** Whether a row may name this key, or sweep below this prefix. */
  public boolean allows(String cacheKey) {
    if (allowedPrefixes.isEmpty() || cacheKey.startsWith(RedisKeys.TAGS)) {
      return true;
    }
    for (String prefix : allowedPrefixes) {
      if (cacheKey.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  /** Whether this key in Redis is one that a row could have named. */
  public boolean contains(String redisKey) {
    return redisKey.startsWith(RedisKeys.OWN)
        ? redisKey.startsWith(RedisKeys.TAGS)
        : redisKey.startsWith(keys.keyPrefix()) && allows(cacheKey(redisKey));
  }

  /** How a row names this key of Redis. */
  public String cacheKey(String redisKey) {
    return redisKey.startsWith(RedisKeys.OWN)
        ? redisKey
        : redisKey.substring(keys.keyPrefix().length());
  }
}
