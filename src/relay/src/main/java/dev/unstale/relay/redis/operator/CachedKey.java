package dev.unstale.relay.redis.operator;

import dev.unstale.protocol.Command;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.StoredEntry;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that Redis holds under a key, but for the value.
 *
 * @param type null if the key is absent
 * @param bytes the size of a string
 * @param ttl null if the key is absent or never expires
 * @param clientEntry what the Java client keeps there, if it is the writer
 * @param fenceVersion puts below this version are refused
 */
public record CachedKey(
    String key,
    @Nullable String type,
    @Nullable Long bytes,
    @Nullable Duration ttl,
    StoredEntry.@Nullable Kind clientEntry,
    @Nullable Long fenceVersion) {

  /** What PTTL says of an absent key. */
  static final long NO_SUCH_KEY = -2;

  private static final int VERSION_DIGITS = 19;
  private static final int MAX_HEADER_BYTES = 4096;

  /** Looks at a key, named as Redis names it. */
  public static CachedKey read(RedisRouter redis, String key) {
    String fenceKey = RedisKeys.fence(key, redis.topology().clustered());
    List<@Nullable Object> replies =
        redis.pipeline(
            key,
            List.of(
                Command.of("TYPE", key),
                Command.of("PTTL", key),
                Command.of("STRLEN", key),
                Command.of("GETRANGE", key, 0, MAX_HEADER_BYTES),
                Command.of("GET", fenceKey)));
    String type = Replies.text(replies.get(0));
    long ttlMillis = Replies.number(replies.get(1));
    StoredEntry entry = replies.get(3) instanceof byte[] head ? StoredEntry.parse(head) : null;
    Object fence = replies.get(4);
    return new CachedKey(
        key,
        type.equals("none") ? null : type,
        type.equals("string") ? (Long) Replies.number(replies.get(2)) : null,
        ttlMillis < 0 ? null : Duration.ofMillis(ttlMillis),
        entry == null ? null : entry.kind(),
        fence == null ? null : Long.valueOf(Replies.text(fence).substring(0, VERSION_DIGITS)));
  }
}
