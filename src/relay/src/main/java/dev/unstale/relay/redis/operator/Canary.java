package dev.unstale.relay.redis.operator;

import dev.unstale.protocol.Command;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.Script;
import dev.unstale.protocol.StreamEntry;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/**
 * A key that exists only to be evicted. It is a tag, which every relay may delete whatever its
 * prefixes are, and which cannot be an application's data.
 */
public final class Canary {

  private static final Script PLANT = Script.load(Canary.class, "plant_canary.lua");
  private static final Duration SPARE_LIFETIME = Duration.ofMinutes(1);
  private static final int ENTRIES_PER_READ = 50;

  private final RedisRouter redis;
  private final String stream;
  private final String key = RedisKeys.tag("canary-" + UUID.randomUUID());
  private String nextEntry;

  /** Writes the key, so that it outlives the wait: an expiry must not pass for its eviction. */
  public Canary(RedisRouter redis, RedisKeys keys, Duration wait) {
    this.redis = redis;
    this.stream = keys.stream();
    // Entry ids start with Redis's time.
    this.nextEntry =
        Replies.text(Replies.list(redis.call(stream, Command.of("TIME"))).get(0)) + "000";
    redis.call(key, Command.script(PLANT, List.of(key), wait.plus(SPARE_LIFETIME).toMillis()));
  }

  public String key() {
    return key;
  }

  public boolean isDeleted() {
    return redis.call(key, Command.of("GET", key)) == null;
  }

  /** Reads on to the end of the stream, and returns whether that found the key. */
  public boolean isAnnounced() {
    List<?> entries;
    do {
      Command read = Command.of("XRANGE", stream, nextEntry, "+", "COUNT", ENTRIES_PER_READ);
      entries = Replies.list(redis.call(stream, read));
      for (Object entry : entries) {
        List<?> idAndFields = Replies.list(entry);
        nextEntry = "(" + Replies.text(idAndFields.get(0));
        if (StreamEntry.of(Replies.fields(idAndFields.get(1))).keys().contains(key)) {
          return true;
        }
      }
    } while (entries.size() == ENTRIES_PER_READ);
    return false;
  }
}
